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
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/cause"
	"github.com/belfry-cron/belfry/internal/naming"
	"github.com/belfry-cron/belfry/runner/action"
)

// Pass is one run through a queue: Begin, Look at each row, ask MayTry before
// working on one, Record what became of it, and End. It is safe for concurrent use.
type Pass struct {
	book   *Book
	queue  string
	policy Policy
	origin Origin
	// epoch goes into idempotency keys. Only End replaces it, so an item whose
	// attempt was cut short by a crash gets the same key again.
	epoch string
	began time.Time
	// retryID is the retry that the run carries out, or 0.
	retryID int64
	// loaded is false if Begin could not read the records.
	loaded bool
	// inStreak is set while there may be a streak of failures for a success to end.
	inStreak atomic.Bool

	mu      sync.Mutex
	records map[string]record
	// unsaved has the attempts that wait for the next write.
	unsaved []db.BelfryReportedItem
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
	p.loaded = true
	return p, nil
}

// Reload reads the records again. Nothing else may use the Pass meanwhile.
//
// Deprecated: This is wiring for package task. Begin another Pass.
func (p *Pass) Reload(ctx context.Context) error {
	if err := p.load(ctx); err != nil {
		return fmt.Errorf("read the parked items of %s: %w", p.queue, err)
	}
	return nil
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
	if err := p.loadStreak(ctx); err != nil {
		return err
	}
	if p.origin.RunID != 0 {
		retry, err := database.GetRetryOfRun(ctx, p.origin.RunID)
		if err != nil && !errors.Is(err, sql.ErrNoRows) {
			return err
		}
		p.retryID = retry.ID
	}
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

// Record parks an item that failed, was skipped or was put off, and forgets one that succeeded.
// An outcome that is NotStarted changes nothing.
func (p *Pass) Record(ctx context.Context, itemID string, outcome action.Outcome) error {
	if err := CheckItemID(itemID); err != nil {
		return err
	}
	endsStreak := outcome.Status == action.OK && p.inStreak.Swap(false)
	attempt := p.attemptRows(Result{ItemID: itemID, Outcome: outcome})
	if outcome.Status == action.OK && p.Look(itemID).ID == 0 && !endsStreak {
		return p.saveSoon(ctx, attempt)
	}
	var after db.BelfryFailure
	err := p.writeWithAttempts(ctx, attempt, func(tx *queueTx) (err error) {
		after, err = p.record(ctx, tx, itemID, outcome)
		if err != nil {
			return err
		}
		return p.saveStreak(ctx, tx, endsStreak)
	})
	if after.Attempts == 1 || endsStreak && err != nil {
		p.inStreak.Store(true)
	}
	if err != nil {
		return fmt.Errorf("record item %q of %s: %w", itemID, p.queue, err)
	}
	p.remember(itemID, after)
	return nil
}

// remember notes an item's record as it is now. The zero row stands for none.
func (p *Pass) remember(itemID string, row db.BelfryFailure) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if row.ID == 0 {
		delete(p.records, itemID)
		return
	}
	p.records[itemID] = record{seen: true, ListParkedOfQueueRow: db.ListParkedOfQueueRow{
		ID: row.ID, State: row.State, Attempts: row.Attempts, Epoch: row.Epoch, NextAttemptAt: row.NextAttemptAt,
		PutOffSince: row.PutOffSince,
	}}
}

// record returns the item's record after the outcome, which is the zero row after a success.
func (p *Pass) record(ctx context.Context, tx *queueTx, itemID string, outcome action.Outcome) (db.BelfryFailure, error) {
	key := db.GetFailureOfItemParams{Queue: p.queue, ItemID: []byte(itemID)}
	old, err := tx.GetFailureOfItem(ctx, key)
	fresh := errors.Is(err, sql.ErrNoRows)
	switch {
	case err != nil && !fresh:
		return old, err
	case outcome.NotStarted:
		return old, nil
	case outcome.Status == action.OK && fresh:
		return db.BelfryFailure{}, nil
	case outcome.Status == action.OK:
		return db.BelfryFailure{}, tx.remove(ctx, old)
	}
	row := old
	retried, err := p.retries(ctx, tx.Queries, old)
	if err != nil {
		return old, err
	}
	if retried {
		row.State = string(retriedState(old))
		if err := tx.DeleteRetryItem(ctx, old.ID); err != nil {
			return old, err
		}
	}
	outcome = p.decide(old.PutOffSince, outcome, tx.Now)
	row = p.policy.park(row, outcome, tx.Now)
	row.PutOffSince = p.putOffSince(old.PutOffSince, outcome, tx.Now)
	row = p.explain(row, itemID, outcome)
	p.countInStreak(tx, old, row)
	params, err := json.Marshal(p.origin.Params)
	if err != nil {
		return row, err
	}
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

// explain sets a record's code, text and cause.
func (p *Pass) explain(row db.BelfryFailure, itemID string, outcome action.Outcome) db.BelfryFailure {
	secrets := p.book.node.Secrets
	switch {
	case outcome.Status == action.Failed:
		row.Code = secrets.Summary(outcome.Code, 64)
		row.LastError = secrets.Summary(outcome.Message, 255)
	case row.Attempts > 0:
		// Only an error replaces the error of an earlier attempt.
	case outcome.Status == action.Later:
		row.Code = string(action.Later)
		row.LastError = secrets.Summary("put off: "+putOffReason(outcome), 255)
		row.Cause = CausePutOff
		return row
	default:
		row.Code = "skipped"
		row.LastError = secrets.Summary("skipped: "+cmp.Or(outcome.Message, outcome.Reason, "no reason given"), 255)
	}
	row.Cause = cause.Of(row.Code, row.LastError, itemID)
	return row
}

// End makes one notification for the items that became exhausted, and one for those that were rejected.
func (p *Pass) End(ctx context.Context) error {
	if err := p.writeWithAttempts(ctx, nil, func(tx *queueTx) error { return p.end(ctx, tx) }); err != nil {
		return fmt.Errorf("notify of the parked items of %s: %w", p.queue, err)
	}
	return nil
}

// Result is what became of one item.
type Result struct {
	ItemID  string
	Outcome action.Outcome
}

// EndWith is Record for each result and then End, in one transaction: after an error none is recorded.
func (p *Pass) EndWith(ctx context.Context, results []Result) error {
	for _, r := range results {
		if err := CheckItemID(r.ItemID); err != nil {
			return err
		}
	}
	after := make([]db.BelfryFailure, len(results))
	err := p.writeWithAttempts(ctx, p.attemptRows(results...), func(tx *queueTx) (err error) {
		for i, r := range results {
			if after[i], err = p.record(ctx, tx, r.ItemID, r.Outcome); err != nil {
				return fmt.Errorf("item %q: %w", r.ItemID, err)
			}
		}
		if err := p.saveStreak(ctx, tx, slices.ContainsFunc(results, Result.succeeded)); err != nil {
			return err
		}
		return p.end(ctx, tx)
	})
	if err != nil {
		return fmt.Errorf("record the results of %s: %w", p.queue, err)
	}
	for i, r := range results {
		p.remember(r.ItemID, after[i])
	}
	return nil
}

func (p *Pass) end(ctx context.Context, tx *queueTx) error {
	if err := tx.SetQueueEpoch(ctx, db.SetQueueEpochParams{Name: p.queue, Epoch: rand.Text()}); err != nil {
		return err
	}
	return tx.notify(ctx)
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
