package task

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/node"
)

// One transaction removes at most so many runs, and so many of their items.
const (
	cleanBatch = 500
	cleanItems = 2000
)

// removeOld removes the runs that ended long ago, a small batch a transaction.
func (h *History) removeOld(ctx context.Context, c *node.Cleaning) error {
	if err := h.db.DeleteOldRunHours(ctx, hourOf(c.Before)); err != nil {
		return fmt.Errorf("remove old counts of runs: %w", err)
	}
	if err := h.db.DeleteOldLongRuns(ctx, dayNumber(c.Before)); err != nil {
		return fmt.Errorf("remove old days of long runs: %w", err)
	}
	for after := int64(0); ; {
		// Ids follow start times, so the search ends at the first run that is not old.
		rows, err := h.db.ListOldestRuns(ctx, db.ListOldestRunsParams{ID: after, Limit: cleanBatch})
		if err != nil {
			return fmt.Errorf("find old runs: %w", err)
		}
		batch := firstBatch(rows)
		var ids []int64
		for _, row := range batch {
			after = row.ID
			if row.EndedAt == nil || !row.EndedAt.Before(c.Before) {
				continue
			}
			if row.TriedItems > cleanItems {
				if fewLeft, err := h.removeMostItems(ctx, c, row.ID); err != nil || !fewLeft {
					return err
				}
			}
			ids = append(ids, row.ID)
		}
		if err := h.remove(ctx, ids); err != nil {
			return fmt.Errorf("remove old runs: %w", err)
		}
		isLast := len(rows) < cleanBatch && len(batch) == len(rows)
		if isLast || !batch[len(batch)-1].StartedAt.Before(c.Before) || !c.Rest(ctx) {
			return nil
		}
	}
}

// firstBatch returns the first runs that have no more than cleanItems items between them, and at least one.
func firstBatch(runs []db.ListOldestRunsRow) []db.ListOldestRunsRow {
	var items int64
	for i, run := range runs {
		items += run.TriedItems
		if items > cleanItems {
			return runs[:max(i, 1)]
		}
	}
	return runs
}

// removeMostItems removes a large run's items until one batch is left, or the round's time is up.
func (h *History) removeMostItems(ctx context.Context, c *node.Cleaning, id int64) (fewLeft bool, _ error) {
	for {
		seq, err := h.db.GetSeqOfNthRunItem(ctx, db.GetSeqOfNthRunItemParams{RunID: id, Offset: cleanItems})
		if errors.Is(err, sql.ErrNoRows) {
			return true, nil
		}
		if err == nil {
			err = h.db.DeleteRunItemsBefore(ctx, db.DeleteRunItemsBeforeParams{RunID: id, Seq: seq})
		}
		if err != nil {
			return false, fmt.Errorf("remove the items of run %d: %w", id, err)
		}
		if !c.Rest(ctx) {
			return false, nil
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
