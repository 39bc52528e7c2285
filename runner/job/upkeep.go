package job

import (
	"context"
	"fmt"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/runner/action"
)

const cleanBatch = 500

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

// removeOld removes the jobs that ended before a time, a small batch a
// transaction.
func (q *Queue) removeOld(ctx context.Context, before time.Time) error {
	types, err := q.node.DB.ListJobTypes(ctx)
	for _, t := range types {
		for status := range endings {
			if err == nil {
				err = q.clean(ctx, t.ID, status, before.UnixMicro())
			}
		}
	}
	if err == nil {
		err = q.node.DB.DeleteOldJobImports(ctx, before)
	}
	if err != nil {
		return fmt.Errorf("remove old jobs: %w", err)
	}
	return nil
}

func (q *Queue) clean(ctx context.Context, typeID int64, status ending, before int64) error {
	page := db.ListOldestJobEndsParams{TypeID: typeID, Status: status, Limit: cleanBatch}
	old := func(rows []db.ListOldestJobEndsRow) (ids []int64) {
		for _, row := range rows {
			if row.EndedAt < before {
				ids = append(ids, row.JobID)
			}
		}
		return ids
	}
	for {
		rows, err := q.node.DB.ListOldestJobEnds(ctx, page)
		if err != nil || len(rows) == 0 {
			return err
		}
		last := rows[len(rows)-1].JobID
		createdAt, err := q.node.DB.GetJobCreatedAt(ctx, last)
		if err == nil && len(old(rows)) > 0 {
			err = q.writeOne(ctx, typeID, func(s *shelf) error {
				// Read again, now that none of them can be retried.
				rows, err := s.ListOldestJobEnds(ctx, page)
				if err != nil {
					return err
				}
				return s.remove(ctx, status, old(rows))
			})
		}
		// Ids follow creation, and no job ends before it is made.
		if err = unlessGone(err); err != nil || len(rows) < cleanBatch || createdAt >= before {
			return err
		}
		page.JobID = last
	}
}

func (s *shelf) remove(ctx context.Context, status ending, ids []int64) error {
	if status == endFailed {
		for _, id := range ids {
			job, err := s.GetJobFacts(ctx, id)
			if err == nil {
				err = s.countCause(ctx, job, -1)
			}
			if err != nil {
				return err
			}
		}
	}
	if _, err := s.unend(ctx, status, ids...); err != nil {
		return err
	}
	if err := s.DeleteJobAttempts(ctx, ids); err != nil {
		return err
	}
	return s.DeleteJobs(ctx, ids)
}
