package job

import (
	"context"
	"fmt"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/runner/action"
)

// recover makes the jobs of dead nodes pending again. The attempt counts, so a
// job that kills its node does not go round for ever. It also rings for the
// failed jobs that were held back.
func (q *Queue) recover(ctx context.Context) error {
	rows, err := q.node.DB.ListClaims(ctx)
	if err != nil {
		return fmt.Errorf("list the jobs that are processing: %w", err)
	}
	for _, r := range rows {
		row := r.BelfryJobClaim
		if r.LiveNode.Valid && (row.NodeID != q.node.Life().ID || q.hasCrew(row.Crew)) {
			continue
		}
		if err := q.writeOne(ctx, row.TypeID, func(s *shelf) error { return s.interrupt(ctx, row) }); err != nil {
			return fmt.Errorf("recover the jobs of node %s: %w", row.NodeName, err)
		}
		q.wakeUp()
	}
	return q.ringDigests(ctx)
}

func (q *Queue) hasCrew(name string) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.crews[name]
}

func (s *shelf) interrupt(ctx context.Context, seen db.BelfryJobClaim) error {
	claims, err := s.claims(ctx)
	c := claims[seen.Crew]
	if err != nil || c == nil || c.row.NodeID != seen.NodeID {
		return err
	}
	for _, e := range c.entries {
		err := s.settle(ctx, e, seen.NodeName, verdict{endedAt: s.Now, Outcome: action.Outcome{
			Status: action.Failed, Code: codeInterrupted, Message: "its node died or fell silent",
		}})
		if err != nil {
			return err
		}
	}
	c.entries = nil
	return s.saveClaim(ctx, c)
}
