package job

import (
	"context"
	"fmt"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/runner/action"
)

// recover ends the attempts of dead nodes as interrupted. The attempt counts, so
// a job that kills its node does not go round for ever. It also sends the digests
// that are due.
func (q *Queue) recover(ctx context.Context) error {
	rows, err := q.node.DB.ListClaims(ctx)
	if err != nil {
		return fmt.Errorf("list the jobs that are processing: %w", err)
	}
	for _, r := range rows {
		if !q.isOrphan(r) {
			continue
		}
		row := r.BelfryJobClaim
		err := q.writeOneIfAvailable(ctx, row.TypeID, func(t *typeTx) error { return t.interrupt(ctx, row) })
		if err != nil {
			return fmt.Errorf("recover the jobs of node %s: %w", row.NodeName, err)
		}
		q.wakeUp()
	}
	return q.sendDueDigests(ctx)
}

// isOrphan reports whether a claim's node is gone, or it is of workers of this node that have stopped.
func (q *Queue) isOrphan(r db.ListClaimsRow) bool {
	if !r.LiveNode.Valid {
		return true
	}
	if r.BelfryJobClaim.NodeID != q.node.Membership().ID {
		return false
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	return !q.liveWorkers[r.BelfryJobClaim.Crew]
}

// interrupt ends every attempt of a claim, unless its node has joined again since it was listed.
func (t *typeTx) interrupt(ctx context.Context, listed db.BelfryJobClaim) error {
	claims, err := t.claims(ctx)
	if err != nil {
		return err
	}
	c := claims[listed.Crew]
	if c == nil || c.row.NodeID != listed.NodeID {
		return nil
	}
	result := attemptResult{
		Outcome: action.Outcome{Status: action.Failed, Code: codeInterrupted, Message: "its node died or fell silent"},
		endedAt: t.Now,
	}
	for _, job := range c.jobs {
		if err := t.endAttempt(ctx, job, listed.NodeName, result); err != nil {
			return err
		}
	}
	c.jobs = nil
	return t.saveClaim(ctx, c)
}
