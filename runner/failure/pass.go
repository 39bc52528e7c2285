package failure

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/cause"
	"github.com/belfry-cron/belfry/internal/naming"
	"github.com/belfry-cron/belfry/runner/action"
)

// Pass is one run through a queue: Begin, Look at each row, Record what became
// of those that were tried, and End. It is safe for concurrent use.
type Pass struct {
	book   *Book
	queue  string
	policy Policy
	origin Origin
	// epoch goes into idempotency keys. Only End replaces it, so an item whose
	// attempt was cut short by a crash gets the same key again.
	epoch string
	began time.Time

	mu      sync.Mutex
	records map[string]record
}

type record struct {
	db.ListParkedOfQueueRow
	seen bool
}

// Standing is what a Pass knows of an item.
type Standing struct {
	// ID is that of the item's record, and 0 for a fresh item, which has none.
	ID       int64
	State    State
	Attempts int
	// Due is true for a fresh item, and for a parked one whose wait is over.
	Due bool
	// DueAt is when a parked item's wait ends, or zero.
	DueAt time.Time
}

// Begin reads which of the queue's items are parked. A queue is named like a
// task. With an error of the database it still returns a Pass, one that takes
// every item for fresh, so that work can go on.
func (b *Book) Begin(ctx context.Context, queue string, policy Policy, origin Origin) (*Pass, error) {
	if err := naming.Check(queue); err != nil {
		return nil, err
	}
	p := &Pass{
		book: b, queue: queue, policy: policy.WithDefaults(), origin: origin,
		epoch: rand.Text(), began: b.node.DB.Now(), records: map[string]record{},
	}
	if err := p.load(ctx); err != nil {
		return p, fmt.Errorf("read the parked items of %s: %w", queue, err)
	}
	return p, nil
}

func (p *Pass) load(ctx context.Context) error {
	database := p.book.node.DB
	epoch, err := database.GetQueueEpoch(ctx, p.queue)
	if errors.Is(err, sql.ErrNoRows) {
		err = database.InsertQueue(ctx, db.InsertQueueParams{Name: p.queue, Epoch: p.epoch})
		if err != nil && !db.IsDuplicate(err) {
			return err
		}
		epoch, err = database.GetQueueEpoch(ctx, p.queue)
	}
	if err != nil {
		return err
	}
	p.epoch = epoch
	rows, err := database.ListParkedOfQueue(ctx, p.queue)
	p.records = make(map[string]record, len(rows))
	for _, row := range rows {
		p.records[string(row.ItemID)] = record{ListParkedOfQueueRow: row}
	}
	return err
}

// Parked counts the queue's records. Select that many rows more than a batch to see past them.
func (p *Pass) Parked() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.records)
}

// Look tells an item's standing, and notes that it is still in the queue.
func (p *Pass) Look(itemID string) Standing {
	p.mu.Lock()
	defer p.mu.Unlock()
	r, parked := p.records[itemID]
	if !parked {
		return Standing{Due: true}
	}
	r.seen = true
	p.records[itemID] = r
	s := Standing{ID: r.ID, State: State(r.State), Attempts: int(r.Attempts)}
	if r.NextAttemptAt != nil {
		s.DueAt = *r.NextAttemptAt
		s.Due = !r.NextAttemptAt.After(p.book.node.DB.Now())
	}
	return s
}

// Key is the same for each attempt at an item until one succeeds.
func (p *Pass) Key(itemID string) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	sum := sha256.Sum256([]byte(cmp.Or(p.records[itemID].Epoch, p.epoch) + itemID))
	return fmt.Sprintf("item-%x", sum[:16])
}

// Record parks an item that failed or was skipped, and forgets one that succeeded.
func (p *Pass) Record(ctx context.Context, itemID string, outcome action.Outcome) error {
	if err := CheckItemID(itemID); err != nil {
		return err
	}
	if outcome.Status == action.OK && p.Look(itemID).ID == 0 {
		return nil
	}
	var after db.BelfryFailure
	err := p.write(ctx, func(tx *queueTx) (err error) {
		after, err = p.record(ctx, tx, itemID, outcome)
		return err
	})
	if err != nil {
		return fmt.Errorf("record item %q of %s: %w", itemID, p.queue, err)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if outcome.Status == action.OK {
		delete(p.records, itemID)
		return nil
	}
	p.records[itemID] = record{seen: true, ListParkedOfQueueRow: db.ListParkedOfQueueRow{
		ID: after.ID, State: after.State, Attempts: after.Attempts, Epoch: after.Epoch, NextAttemptAt: after.NextAttemptAt,
	}}
	return nil
}

func (p *Pass) record(ctx context.Context, tx *queueTx, itemID string, outcome action.Outcome) (db.BelfryFailure, error) {
	key := db.GetFailureOfItemParams{Queue: p.queue, ItemID: []byte(itemID)}
	old, err := tx.GetFailureOfItem(ctx, key)
	fresh := errors.Is(err, sql.ErrNoRows)
	switch {
	case err != nil && !fresh:
		return old, err
	case outcome.Status == action.OK && fresh:
		return old, nil
	case outcome.Status == action.OK:
		return old, tx.remove(ctx, old)
	}
	row := p.policy.park(old, outcome, tx.Now)
	secrets := p.book.node.Secrets
	if outcome.Status == action.Failed {
		row.Code = secrets.Summary(outcome.Code, 64)
		row.LastError = secrets.Summary(outcome.Message, 255)
	} else if row.Attempts == 0 {
		// A skip never replaces the error of an earlier attempt.
		row.Code = "skipped"
		row.LastError = secrets.Summary("skipped: "+cmp.Or(outcome.Message, outcome.Reason, "no reason given"), 255)
	}
	params, err := json.Marshal(p.origin.Params)
	if err != nil {
		return row, err
	}
	row.Cause = cause.Of(row.Code, row.LastError, itemID)
	row.RunID = p.origin.RunID
	row.RunDate = p.origin.Date
	row.RunParams = string(params)
	if !fresh {
		return row, tx.update(ctx, old, row)
	}
	row.Queue = key.Queue
	row.ItemID = key.ItemID
	row.Epoch = p.epoch
	row.ID, err = tx.insert(ctx, row)
	return row, err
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

// Forget removes the records of items that have left the queue.
func (p *Pass) Forget(ctx context.Context, itemIDs ...string) error {
	ids := []int64{}
	p.mu.Lock()
	for _, itemID := range itemIDs {
		if r, ok := p.records[itemID]; ok {
			ids = append(ids, r.ID)
			delete(p.records, itemID)
		}
	}
	p.mu.Unlock()
	if len(ids) == 0 {
		return nil
	}
	_, err := p.book.Clear(ctx, Filter{IDs: ids})
	return err
}

// End makes one notification for the items that became exhausted, and one for those that were rejected.
func (p *Pass) End(ctx context.Context) error {
	err := p.write(ctx, func(tx *queueTx) error {
		if err := tx.SetQueueEpoch(ctx, db.SetQueueEpochParams{Name: p.queue, Epoch: rand.Text()}); err != nil {
			return err
		}
		return tx.notify(ctx)
	})
	if err != nil {
		return fmt.Errorf("notify of the parked items of %s: %w", p.queue, err)
	}
	return nil
}

// write refuses a pass whose run another node has ended, as after an eviction.
func (p *Pass) write(ctx context.Context, fn func(*queueTx) error) error {
	return p.book.write(ctx, p.queue, func(tx *queueTx) error {
		if p.origin.RunID == 0 {
			return fn(tx)
		}
		run, err := tx.GetRun(ctx, p.origin.RunID)
		if err != nil {
			return err
		}
		if run.EndedAt != nil {
			return fmt.Errorf("run %d has already ended", run.ID)
		}
		return fn(tx)
	})
}

// CheckItemID refuses an id that cannot be parked.
func CheckItemID(itemID string) error {
	if itemID == "" || len(itemID) > maxItemID {
		return fmt.Errorf("an item id has 1 to %d bytes, and %.40q has %d", maxItemID, itemID, len(itemID))
	}
	return nil
}
