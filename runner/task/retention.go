package task

import (
	"context"
	"fmt"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/node"
)

const cleanBatch = 500

// removeOld removes the runs that ended long ago, a small batch a transaction.
func (h *History) removeOld(ctx context.Context, c *node.Cleaning) error {
	if err := h.db.DeleteOldRunHours(ctx, hourOf(c.Before)); err != nil {
		return fmt.Errorf("remove old counts of runs: %w", err)
	}
	for after := int64(0); ; {
		// Ids follow start times, so the search ends at the first run that is not old.
		rows, err := h.db.ListOldestRuns(ctx, db.ListOldestRunsParams{ID: after, Limit: cleanBatch})
		if err != nil {
			return fmt.Errorf("find old runs: %w", err)
		}
		var ids []int64
		for _, row := range rows {
			after = row.ID
			if row.EndedAt != nil && row.EndedAt.Before(c.Before) {
				ids = append(ids, row.ID)
			}
		}
		if err := h.remove(ctx, ids); err != nil {
			return fmt.Errorf("remove old runs: %w", err)
		}
		if len(rows) < cleanBatch || !rows[len(rows)-1].StartedAt.Before(c.Before) || !c.Rest(ctx) {
			return nil
		}
	}
}

func (h *History) remove(ctx context.Context, ids []int64) error {
	if len(ids) == 0 {
		return nil
	}
	return h.db.Tx(ctx, func(tx *db.Tx) error {
		removers := []func(context.Context, []int64) error{
			tx.DeleteRunOutputs, tx.DeleteRunItems, tx.DeleteRunSettings, tx.DeleteRuns,
		}
		for _, remove := range removers {
			if err := remove(ctx, ids); err != nil {
				return err
			}
		}
		return nil
	})
}
