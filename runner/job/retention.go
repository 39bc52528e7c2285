package job

import (
	"context"
	"fmt"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/node"
)

const cleanBatch = 500

// removeOld removes the jobs that ended long ago, a small batch a transaction.
func (q *Queue) removeOld(ctx context.Context, c *node.Cleaning) error {
	types, err := q.node.DB.ListJobTypes(ctx)
	for _, t := range types {
		for status := range endings {
			if err == nil {
				err = q.clean(ctx, c, t.ID, status)
			}
		}
	}
	if err == nil {
		err = q.node.DB.DeleteOldJobImports(ctx, c.Before)
	}
	if err != nil {
		return fmt.Errorf("remove old jobs: %w", err)
	}
	return nil
}

func (q *Queue) clean(ctx context.Context, c *node.Cleaning, typeID int64, status ending) error {
	before := c.Before.UnixMicro()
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
		if err = unlessGone(err); err != nil || len(rows) < cleanBatch || createdAt >= before || !c.Rest(ctx) {
			return err
		}
		page.JobID = last
	}
}

func (s *shelf) remove(ctx context.Context, status ending, ids []int64) error {
	if status == endFailed {
		causes, err := s.CountCausesOfJobs(ctx, ids)
		if err != nil {
			return err
		}
		for _, c := range causes {
			s.countCause(c.Cause, -c.Total)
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
