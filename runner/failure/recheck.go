package failure

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/belfry-cron/belfry/db"
)

// MayTry reads an item's record again just before its turn, since a person may have
// dismissed it after Begin. In the run of a retry it reports whether the item is still part of that.
//
// With an error it still answers: false for an item that is known to be parked, and otherwise true.
//
// Deprecated: This is wiring for package task. Use [Pass.Look].
func (p *Pass) MayTry(ctx context.Context, itemID string) (bool, error) {
	fresh := p.Look(itemID).ID == 0 && p.retryID == 0
	if fresh && p.loaded {
		return true, nil
	}
	may, err := p.recheck(ctx, itemID)
	if err != nil {
		return fresh, fmt.Errorf("read item %q of %s: %w", itemID, p.queue, err)
	}
	return may, nil
}

func (p *Pass) recheck(ctx context.Context, itemID string) (bool, error) {
	database := p.book.node.DB
	row, err := database.GetFailureOfItem(ctx, db.GetFailureOfItemParams{Queue: p.queue, ItemID: []byte(itemID)})
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return false, err
	}
	p.remember(itemID, row)
	if p.retryID == 0 {
		return p.Look(itemID).Due, nil
	}
	return p.retries(ctx, database.Queries, row)
}

// retries reports whether the pass is that of a retry which has yet to try the record.
func (p *Pass) retries(ctx context.Context, queries *db.Queries, row db.BelfryFailure) (bool, error) {
	if p.retryID == 0 {
		return false, nil
	}
	id, err := retryOf(ctx, queries, row.ID)
	return id == p.retryID, err
}

// Sweep forgets the waiting and exhausted items that were untouched for seven
// days and that Look was not asked about. Call it only after a whole selection
// was looked at. If that selection is of one date, byDate keeps the items of other dates.
func (p *Pass) Sweep(ctx context.Context, byDate bool) error {
	var gone []string
	p.mu.Lock()
	for itemID, r := range p.records {
		stale := r.NextAttemptAt != nil && p.began.Sub(r.UpdatedAt) >= forgetAfter
		if stale && !r.seen && (!byDate || r.RunDate == p.origin.Date) {
			gone = append(gone, itemID)
		}
	}
	p.mu.Unlock()
	return p.Forget(ctx, gone...)
}

// Forget removes the records of items that have left the queue. It keeps
// those that a person has dismissed or asked to retry in the meantime.
func (p *Pass) Forget(ctx context.Context, itemIDs ...string) error {
	ids := []int64{}
	known := map[int64]string{}
	p.mu.Lock()
	for _, itemID := range itemIDs {
		if r, ok := p.records[itemID]; ok {
			ids = append(ids, r.ID)
			known[r.ID] = r.State
			delete(p.records, itemID)
		}
	}
	p.mu.Unlock()
	if len(ids) == 0 {
		return nil
	}
	_, err := p.book.change(ctx, Filter{IDs: ids}, func(tx *queueTx, row db.BelfryFailure) error {
		retryID, err := retryOf(ctx, tx.Queries, row.ID)
		if err != nil {
			return err
		}
		dismissedSince := State(row.State) == Dismissed && row.State != known[row.ID]
		if retryID != p.retryID || dismissedSince {
			p.remember(string(row.ItemID), row)
			return nil
		}
		return tx.remove(ctx, row)
	})
	return err
}
