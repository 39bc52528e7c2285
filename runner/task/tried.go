package task

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/runner/action"
)

// maxListedItems is how many tried items a run lists whatever became of them. After those it lists only failures.
const maxListedItems = 1000

// listInterval bounds the attempts that a crash leaves unrecorded, without a commit for each item.
const listInterval = time.Second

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
	rows, err := h.db.ListRunItems(ctx, db.ListRunItemsParams{RunID: id, Seq: max(after, 0), Limit: int32(limit + 1)})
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

// endedItem is an item whose turn is over. One that was not tried has the zero outcome.
type endedItem struct {
	id      string
	outcome action.Outcome
	at      time.Time
}

func (l *itemLoop) endedNow(item Item, outcome action.Outcome) endedItem {
	return endedItem{id: item.ID, outcome: outcome, at: l.set.node.DB.Now()}
}

// listAsTheyEnd lists the items of a batch every listInterval, and the rest when ended is closed.
func (l *itemLoop) listAsTheyEnd(ctx context.Context, ended <-chan endedItem) {
	ticker := time.NewTicker(listInterval)
	defer ticker.Stop()
	var unlisted []endedItem
	for {
		select {
		case item, more := <-ended:
			if !more {
				l.listTried(ctx, unlisted)
				return
			}
			unlisted = append(unlisted, item)
		case <-ticker.C:
			l.listTried(ctx, unlisted)
			unlisted = nil
		}
	}
}

// listTried counts and stores what became of some items.
func (l *itemLoop) listTried(ctx context.Context, items []endedItem) {
	var rows []db.RunItem
	for _, item := range items {
		switch item.outcome.Status {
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
		rows = append(rows, l.rowOf(item, int64(l.run.TriedItems)))
	}
	if len(rows) == 0 {
		return
	}
	l.recordOrWarn(ctx, func(ctx context.Context) error {
		return l.set.node.DB.Tx(ctx, func(tx *db.Tx) error {
			if err := tx.SaveRunItems(ctx, rows); err != nil {
				return fmt.Errorf("list the items tried: %w", err)
			}
			return tx.SetTriedItems(ctx, db.SetTriedItemsParams{ID: l.in.RunID, TriedItems: int64(l.run.TriedItems)})
		})
	})
}

// rowOf is the row of a run's nth item. An item that the run does not list is still found as an attempt:
// it gets a negative seq, so that the list never has to read past it.
func (l *itemLoop) rowOf(item endedItem, n int64) db.RunItem {
	outcome := item.outcome
	seq := n
	if n > maxListedItems && outcome.Status != action.Failed {
		seq = -n
	}
	secrets := l.set.node.Secrets
	return db.RunItem{
		RunID: l.in.RunID, Seq: seq, EndedAt: item.at.UnixMicro(), ItemID: item.id, Status: string(outcome.Status),
		Code: secrets.Summary(outcome.Code, 64), Message: secrets.Summary(cmp.Or(outcome.Message, outcome.Reason), 255),
	}
}
