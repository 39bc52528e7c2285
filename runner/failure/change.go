package failure

import (
	"context"
	"fmt"
	"slices"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/changehook"
	"github.com/belfry-cron/belfry/internal/redact"
)

// MakeDue ends the wait of the matching items, whatever their state, and
// returns them. Their attempts stay, so one more failure puts an exhausted
// item back on the long delay.
func (b *Book) MakeDue(ctx context.Context, f Filter) ([]Item, error) {
	rows, err := b.change(ctx, f, func(tx *queueTx, row db.BelfryFailure) error { return tx.makeDue(ctx, row) })
	items := make([]Item, len(rows))
	for i, row := range rows {
		items[i] = itemOf(row)
	}
	return items, err
}

func (tx *queueTx) makeDue(ctx context.Context, old db.BelfryFailure) error {
	row := old
	row.State = string(retriedState(old))
	row.NextAttemptAt = &tx.Now
	row.PutOffSince = nil
	return tx.update(ctx, old, row)
}

// Clear forgets the matching items, which start afresh in the next batch, and counts them.
func (b *Book) Clear(ctx context.Context, f Filter) (int, error) {
	rows, err := b.change(ctx, f, func(tx *queueTx, row db.BelfryFailure) error { return tx.remove(ctx, row) })
	return len(rows), err
}

// Dismiss leaves the matching items out for good, also out of a batch or a retry
// that has yet to reach them, and counts them.
func (b *Book) Dismiss(ctx context.Context, f Filter) (int, error) {
	rows, err := b.change(ctx, f, func(tx *queueTx, old db.BelfryFailure) error {
		row := old
		row.State = string(Dismissed)
		row.NextAttemptAt = nil
		row.MustRing = ""
		if err := tx.DeleteRetryItem(ctx, row.ID); err != nil {
			return err
		}
		return tx.update(ctx, old, row)
	})
	return len(rows), err
}

// change applies fn to each match, a page a transaction, and returns the rows
// as they were, also those that were changed before an error.
func (b *Book) change(ctx context.Context, f Filter, fn func(*queueTx, db.BelfryFailure) error) ([]db.BelfryFailure, error) {
	var changed []db.BelfryFailure
	for page, err := range b.pages(ctx, f, 0, pageSize) {
		if err != nil {
			return changed, err
		}
		byQueue := map[string][]int64{}
		for _, row := range page {
			byQueue[row.Queue] = append(byQueue[row.Queue], row.ID)
		}
		for queue, ids := range byQueue {
			var rows []db.BelfryFailure
			err := b.write(ctx, queue, func(tx *queueTx) error {
				// Read again now that no run can change them.
				current, err := tx.GetFailures(ctx, ids)
				if err != nil {
					return err
				}
				rows = slices.DeleteFunc(current, func(row db.BelfryFailure) bool { return !f.matches(row) })
				changes := make([]changehook.Change, len(rows))
				for i, row := range rows {
					if err := fn(tx, row); err != nil {
						return err
					}
					changes[i] = changehook.Change{ID: row.ID, Queue: queue, ItemID: redact.Text(row.ItemID)}
				}
				return changehook.Record(ctx, tx.Tx, changes)
			})
			if err != nil {
				return changed, fmt.Errorf("change parked items of %s: %w", queue, err)
			}
			changed = append(changed, rows...)
		}
		if f.Progress != nil {
			if err := f.Progress(len(page)); err != nil {
				return changed, err
			}
		}
	}
	return changed, nil
}
