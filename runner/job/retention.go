package job

import (
	"context"
	"fmt"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/node"
)

const cleanBatch = 500

// removeOld removes the jobs that ended long ago, in one small transaction after another.
func (q *Queue) removeOld(ctx context.Context, c *node.Cleaning) error {
	types, err := q.node.DB.ListJobTypes(ctx)
	if err != nil {
		return fmt.Errorf("list job types: %w", err)
	}
	for _, t := range types {
		for status := range endStatuses {
			if statsOf(t).In(endStatuses[status]) == 0 {
				continue
			}
			if err := q.removeOldOf(ctx, c, t.ID, status); err != nil {
				return fmt.Errorf("remove old jobs of %s: %w", t.Name, err)
			}
		}
	}
	if err := q.removeUnusedTypes(ctx); err != nil {
		return fmt.Errorf("remove unused job types: %w", err)
	}
	if err := q.node.DB.DeleteOldJobImports(ctx, c.Before); err != nil {
		return fmt.Errorf("forget old imports: %w", err)
	}
	return nil
}

func (q *Queue) removeUnusedTypes(ctx context.Context) error {
	types, err := q.node.DB.ListJobTypes(ctx)
	if err != nil {
		return err
	}
	for _, row := range types {
		if !isUnused(row) {
			continue
		}
		if err := q.writeOneIfAvailable(ctx, row.ID, func(t *typeTx) error { return t.deleteIfUnused(ctx) }); err != nil {
			return err
		}
	}
	return nil
}

func (q *Queue) removeOldOf(ctx context.Context, c *node.Cleaning, typeID int64, status endStatus) error {
	before := c.Before.UnixMicro()
	page := db.ListOldestJobEndsParams{TypeID: typeID, Status: status, Limit: cleanBatch}
	removePage := func(t *typeTx) error {
		// Read again, now that none of them can be retried.
		rows, err := t.ListOldestJobEnds(ctx, page)
		if err != nil {
			return err
		}
		old := endedBefore(rows, before)
		if status == endFailed {
			if old, err = t.withoutTurn(ctx, old); err != nil {
				return err
			}
		}
		return t.remove(ctx, status, old)
	}
	for {
		rows, err := q.node.DB.ListOldestJobEnds(ctx, page)
		if err != nil || len(rows) == 0 {
			return err
		}
		last := rows[len(rows)-1].JobID
		createdAt, err := q.node.DB.GetJobCreatedAt(ctx, last)
		if ignoreNoRows(err) != nil {
			return err
		}
		removedElsewhere := err != nil
		if !removedElsewhere && len(endedBefore(rows, before)) > 0 {
			if err := q.writeOneIfAvailable(ctx, typeID, removePage); err != nil {
				return err
			}
		}
		// Ids follow creation, so after a job that is too young to remove come only younger ones.
		if len(rows) < cleanBatch || createdAt >= before || !c.Rest(ctx) {
			return nil
		}
		page.JobID = last
	}
}

func endedBefore(rows []db.ListOldestJobEndsRow, before int64) (ids []int64) {
	for _, row := range rows {
		if row.EndedAt < before {
			ids = append(ids, row.JobID)
		}
	}
	return ids
}
