package task

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/runner/lock"
)

// RetryWithdrawn is the reason for skipping a retry that was cancelled, or lost all its items, while it waited.
const RetryWithdrawn = "retry_withdrawn"

// ErrRetryNotFound says that a retry has ended or was cancelled.
var ErrRetryNotFound = errors.New("that retry has already ended")

// maxRetryStarts keeps an item that kills its node from being resumed for ever.
const maxRetryStarts = 3

// WaitingRetry is a retry of parked items whose run has not started.
type WaitingRetry struct {
	ID   int64
	Task string
	Who  string
	// Date is the business date that its items last failed under.
	Date    string
	Items   int
	AskedAt time.Time
}

// itemRetry names the retry that a plan carries out, and how many items it set out with.
type itemRetry struct {
	id    int64
	items int
}

// WaitingRetries returns the oldest limit retries that wait, of one task or, with no name, of all.
func (s *Set) WaitingRetries(ctx context.Context, name string, limit int) ([]WaitingRetry, error) {
	rows, err := s.node.DB.ListWaitingRetries(ctx, db.ListWaitingRetriesParams{Queue: name, Limit: int32(db.ListLimit(limit))})
	if err != nil {
		return nil, fmt.Errorf("list the waiting retries: %w", err)
	}
	retries := make([]WaitingRetry, len(rows))
	for i, row := range rows {
		items, err := s.node.DB.CountItemsOfRetry(ctx, row.ID)
		if err != nil {
			return nil, fmt.Errorf("count the items of retry %d: %w", row.ID, err)
		}
		retries[i] = WaitingRetry{
			ID: row.ID, Task: row.Queue, Who: row.Who, Date: row.RunDate, Items: int(items), AskedAt: row.CreatedAt,
		}
	}
	return retries, nil
}

// CancelRetry withdraws a retry, on whichever node has it, and returns its task's name. If its run has
// started meanwhile, that is cancelled. The items that it has not tried stay as they are.
func (s *Set) CancelRetry(ctx context.Context, id int64, who string) (name string, err error) {
	row, err := s.node.DB.GetRetry(ctx, id)
	if errors.Is(err, sql.ErrNoRows) {
		return "", ErrRetryNotFound
	}
	if err != nil {
		return "", fmt.Errorf("read retry %d: %w", id, err)
	}
	var runID int64
	err = s.node.DB.Tx(ctx, func(tx *db.Tx) error {
		if err := tx.LockTask(ctx, row.Queue); err != nil {
			return err
		}
		current, err := tx.GetRetry(ctx, id)
		if errors.Is(err, sql.ErrNoRows) {
			return ErrRetryNotFound
		}
		if err != nil {
			return err
		}
		runID = current.RunID
		return deleteRetry(ctx, tx, id)
	})
	if err != nil || runID == 0 {
		return row.Queue, err
	}
	if err := s.Cancel(ctx, runID, who); err != nil && !errors.Is(err, ErrNotRunning) {
		return row.Queue, err
	}
	return row.Queue, nil
}

func deleteRetry(ctx context.Context, tx *db.Tx, id int64) error {
	if err := tx.DeleteItemsOfRetry(ctx, id); err != nil {
		return err
	}
	return tx.DeleteRetry(ctx, id)
}

var errRetryWithdrawn = errors.New("the retry was cancelled, or had no item left")

// awaitLock waits for the lock until the retry is withdrawn, which gives errRetryWithdrawn, or the node shuts down.
func (e *execution) awaitLock(req lock.Request) (*lock.Lock, error) {
	req.Holder = fmt.Sprintf("a retry of parked items of %s (%s)", e.task.Name, e.req.Who)
	waiting, stop := context.WithCancelCause(e.set.open)
	defer context.AfterFunc(e.ticket.wanted, func() { stop(errRetryWithdrawn) })()
	var watching sync.WaitGroup
	defer watching.Wait()
	defer stop(nil)
	watching.Go(func() {
		e.set.node.Every(waiting, watchInterval, "watching a retry of "+e.task.Name, func(ctx context.Context) error {
			found, err := e.set.node.DB.CountWaitingRetry(ctx, e.retry.id)
			if err == nil && found == 0 {
				stop(errRetryWithdrawn)
			}
			return err
		})
	})
	held, err := e.set.locks.Await(waiting, req)
	if err != nil && waiting.Err() != nil {
		return nil, context.Cause(waiting)
	}
	return held, err
}

// retryGate skips a retry that was withdrawn or that another node has started, and otherwise ties it to its run.
func retryGate(ctx context.Context, next nextRun) (verdict, error) {
	if !next.retriesItems() {
		return verdict{}, nil
	}
	found, err := next.queries.CountWaitingRetry(ctx, next.retry.id)
	if err != nil {
		return verdict{}, err
	}
	if found == 0 {
		return next.retry.withdrawn(), nil
	}
	return verdict{record: next.retry.noteStart}, nil
}

func (r itemRetry) withdrawn() verdict {
	return verdict{reason: RetryWithdrawn, message: errRetryWithdrawn.Error(), record: r.deleteUnlessRunning}
}

func (r itemRetry) noteStart(ctx context.Context, tx *db.Tx, runID int64) error {
	return tx.StartRetry(ctx, db.StartRetryParams{ID: r.id, RunID: runID})
}

func (r itemRetry) deleteUnlessRunning(ctx context.Context, tx *db.Tx, _ int64) error {
	row, err := tx.GetRetry(ctx, r.id)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	if err != nil || row.RunID != 0 {
		return err
	}
	return deleteRetry(ctx, tx, r.id)
}

// endRetry deletes the retry of a run that has ended. If the run's node stopped
// with items left, and nobody had cancelled the run, the retry waits again.
func endRetry(ctx context.Context, tx *db.Tx, run Run) error {
	if run.RetryItems == 0 {
		return nil
	}
	retry, err := tx.GetRetryOfRun(ctx, run.ID)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	if err != nil {
		return err
	}
	row, err := tx.GetRun(ctx, run.ID)
	if err != nil {
		return err
	}
	left, err := tx.CountItemsOfRetry(ctx, retry.ID)
	if err != nil {
		return err
	}
	cutOff := slices.Contains([]string{codeInterrupted, codeLockLost, codeShutdown}, run.Code) && row.CancelledBy == ""
	if cutOff && left > 0 && retry.Starts < maxRetryStarts {
		return tx.ReleaseRetry(ctx, retry.ID)
	}
	return deleteRetry(ctx, tx, retry.ID)
}
