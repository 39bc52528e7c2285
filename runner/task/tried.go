package task

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/runner/action"
)

// maxListedItems is how many tried items a run lists whatever became of them. After those it lists only failures.
const maxListedItems = 1000

// TriedItem is what became of an item in a run.
type TriedItem struct {
	ItemID        string
	Status        action.Status
	Code, Message string
	// ParkedID is the item's record if it is parked now.
	ParkedID int64
}

// Items returns the first 1,000 items that a run tried, and every later one that failed.
func (h *History) Items(ctx context.Context, id int64) ([]TriedItem, error) {
	items, _, err := h.ItemsAfter(ctx, id, 0, math.MaxInt32-1)
	return items, err
}

// ItemsAfter returns up to limit of Items. Pass next as the next after; it is 0 at the end. A limit of 0 is 100.
func (h *History) ItemsAfter(ctx context.Context, id, after int64, limit int) (items []TriedItem, next int64, err error) {
	limit = cmp.Or(min(max(limit, 0), math.MaxInt32-1), 100)
	rows, err := h.db.ListRunItems(ctx, db.ListRunItemsParams{RunID: id, Seq: after, Limit: int32(limit + 1)})
	if err != nil {
		return nil, 0, fmt.Errorf("read the items of run %d: %w", id, err)
	}
	if len(rows) > limit {
		rows = rows[:limit]
		next = rows[limit-1].Seq
	}
	items = make([]TriedItem, len(rows))
	for i, row := range rows {
		items[i] = TriedItem{
			ItemID: string(row.ItemID), Status: action.Status(row.Status),
			Code: row.Code, Message: row.Message, ParkedID: row.FailureID.Int64,
		}
	}
	return items, next, nil
}

// listTried counts and stores what became of a batch. An item that was not tried has the zero outcome.
func (l *itemLoop) listTried(ctx context.Context, items []Item, outcomes []action.Outcome) error {
	var rows []db.SaveRunItemParams
	for i, outcome := range outcomes {
		switch outcome.Status {
		case action.OK:
			l.processed++
		case action.Skipped:
			l.skipped++
		case action.Later:
			l.putOff++
		case action.Failed:
			l.run.FailedItems++
		default:
			continue
		}
		l.run.TriedItems++
		if l.run.TriedItems <= maxListedItems || outcome.Status == action.Failed {
			secrets := l.set.node.Secrets
			rows = append(rows, db.SaveRunItemParams{
				RunID: l.in.RunID, Seq: int64(l.run.TriedItems), ItemID: []byte(items[i].ID), Status: string(outcome.Status),
				Code: secrets.Summary(outcome.Code, 64), Message: secrets.Summary(cmp.Or(outcome.Message, outcome.Reason), 255),
			})
		}
	}
	if l.run.TriedItems == 0 {
		return nil
	}
	return l.set.node.DB.Tx(ctx, func(tx *db.Tx) error {
		for _, row := range rows {
			if err := tx.SaveRunItem(ctx, row); err != nil {
				return fmt.Errorf("list the items tried: %w", err)
			}
		}
		return tx.SetTriedItems(ctx, db.SetTriedItemsParams{ID: l.in.RunID, TriedItems: int64(l.run.TriedItems)})
	})
}
