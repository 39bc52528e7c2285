// Package holdstate reads and writes the one row that says whether new work may
// start: the hold, and the environment that the database belongs to.
//
// Whoever starts a run or a job reads the row after locking the task or the job
// type, in the same transaction. So once a hold is stored, and each of those
// locks has been free for a moment, nothing starts.
package holdstate

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/event"
)

// State is the row as it was read.
type State db.BelfryControl

// IsHeld is false from the moment when a hold expires, although nobody may have recorded that yet.
func (s State) IsHeld(now time.Time) bool {
	return s.Held && (s.HeldUntil == nil || now.Before(*s.HeldUntil))
}

// HasExpired reports a hold whose expiry is still to be recorded.
func (s State) HasExpired(now time.Time) bool { return s.Held && !s.IsHeld(now) }

// WasHeldAfter reports whether the latest hold, which may still be on, lasted beyond t.
func (s State) WasHeldAfter(t time.Time) bool {
	return s.HeldSince != nil && (s.HeldUntil == nil || s.HeldUntil.After(t))
}

// Hold begins a hold, or changes the one that is on. One that does not expire stays so.
func (s *State) Hold(now time.Time, until *time.Time, who, reason string) {
	if !s.Held {
		s.HeldSince = &now
		s.HoldReason = ""
	}
	if !s.Held || s.HeldUntil != nil {
		s.HeldUntil = until
	}
	if reason != "" {
		s.HoldReason = reason
	}
	s.Held = true
	s.HeldBy = who
}

// Read returns the row.
func Read(ctx context.Context, q *db.Queries) (State, error) {
	row, err := q.GetControl(ctx)
	if err != nil {
		return State{}, fmt.Errorf("read the hold: %w", err)
	}
	return State(row), nil
}

// Change edits the row under its lock, and returns it. It first ends a hold that has expired, and rings for it.
func Change(ctx context.Context, database *db.DB, edit func(s *State, now time.Time)) (state State, err error) {
	err = database.Tx(ctx, func(tx *db.Tx) error {
		row, err := tx.LockControl(ctx)
		if err != nil {
			return err
		}
		state = State(row)
		if state.HasExpired(tx.Now) {
			state.Held = false
			lasted := state.HeldUntil.Sub(*state.HeldSince)
			expired := event.HoldExpired{Who: state.HeldBy, Reason: state.HoldReason, Lasted: lasted}
			if err := event.Write(ctx, tx, expired); err != nil {
				return err
			}
		}
		edit(&state, tx.Now)
		if state == State(row) {
			return nil
		}
		// A counter could come back with a restored backup, and then mean something else.
		state.Revision = rand.Int64()
		return tx.SaveControl(ctx, db.SaveControlParams{
			Revision: state.Revision, Environment: state.Environment, Held: state.Held,
			HeldSince: state.HeldSince, HeldUntil: state.HeldUntil, HeldBy: state.HeldBy, HoldReason: state.HoldReason,
		})
	})
	return state, err
}
