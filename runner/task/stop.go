package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/belfry-cron/belfry/db"
)

var (
	// ErrBackfillRunning refuses to discard the days of a backfill that is running.
	ErrBackfillRunning = errors.New("that backfill is running, so nothing was changed")
	// ErrBackfillStopped refuses to stop a backfill that is not running.
	ErrBackfillStopped = errors.New("that backfill has already stopped")
)

// StopBackfill cancels a backfill's current day, on whichever node has it, and keeps
// its later days from starting. It returns the backfill as it stood, and does not wait for the end.
func (s *Set) StopBackfill(ctx context.Context, id int64, who string) (BackfillState, error) {
	who = s.node.Secrets.Summary(cmp.Or(who, "request"), 255)
	b, err := s.changeBackfill(ctx, id, func(tx *db.Tx, b BackfillState) error {
		if !b.Running {
			return ErrBackfillStopped
		}
		return tx.AskToStopAfterRun(ctx, db.AskToStopAfterRunParams{ID: b.RunID, CancelledBy: who})
	})
	if err == nil {
		s.cancelHere(b.RunID, who)
	}
	return b, err
}

// DiscardStopped is Discard that refuses a backfill that is running. It returns the backfill as it stood.
func (s *Set) DiscardStopped(ctx context.Context, id int64) (BackfillState, error) {
	return s.changeBackfill(ctx, id, func(tx *db.Tx, b BackfillState) error {
		if b.Running {
			return ErrBackfillRunning
		}
		return discard(ctx, tx, b)
	})
}

// Discard forgets a backfill's remaining days, and a schedule's retry of them. One that is running goes on.
func (s *Set) Discard(ctx context.Context, id int64) error {
	_, err := s.changeBackfill(ctx, id, func(tx *db.Tx, b BackfillState) error { return discard(ctx, tx, b) })
	return err
}

func discard(ctx context.Context, tx *db.Tx, b BackfillState) error {
	if _, err := tx.DeleteBackfill(ctx, b.ID); err != nil {
		return err
	}
	return tx.DropRetryOfRun(ctx, db.DropRetryOfRunParams{Name: b.Task, WatchedRunID: b.RunID})
}

// changeBackfill calls change with the backfill as it stands while no run of its task can start or end.
func (s *Set) changeBackfill(ctx context.Context, id int64, change func(*db.Tx, BackfillState) error) (BackfillState, error) {
	row, err := s.getBackfill(ctx, id)
	if err != nil {
		return BackfillState{}, err
	}
	var b BackfillState
	err = s.node.DB.Tx(ctx, func(tx *db.Tx) error {
		if err := tx.LockTask(ctx, row.Task); err != nil {
			return fmt.Errorf("lock the task of backfill %d: %w", id, err)
		}
		all, err := listBackfills(ctx, tx.Queries)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(all, func(b BackfillState) bool { return b.ID == id })
		if i < 0 {
			return ErrBackfillNotFound
		}
		b = all[i]
		return change(tx, b)
	})
	return b, err
}

// stoppedError says that a person stopped a request between two of its days.
type stoppedError struct{ who string }

func (e *stoppedError) Error() string { return cancelledBy(e.who).Error() }

// checkNotStopped finds a cancel that came too late for the request's previous run, or a Stop after its end.
func (next nextRun) checkNotStopped(ctx context.Context) error {
	if next.firstStart.IsZero() {
		return nil
	}
	previous, err := next.queries.GetRun(ctx, next.previousRunID)
	if err != nil || previous.CancelledBy == "" {
		return err
	}
	return &stoppedError{previous.CancelledBy}
}
