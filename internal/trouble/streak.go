package trouble

import (
	"context"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/admission"
	"github.com/belfry-cron/belfry/internal/event"
)

// DefaultFailingAfter is how many first attempts must fail in a row.
const DefaultFailingAfter = 20

// Tally sums up, in their order, the attempts that one transaction records for a queue.
type Tally struct {
	succeeded bool
	// failures counts those since the last success.
	failures     int64
	failingAfter int64
	lastError    string
}

// Succeed notes a success of any attempt, which ends a streak.
func (t *Tally) Succeed() { *t = Tally{succeeded: true} }

// Fail notes a first attempt that failed. With a negative failingAfter the streak is counted, and never rings.
func (t *Tally) Fail(message string, failingAfter int) {
	t.failures++
	t.failingAfter = int64(failingAfter)
	t.lastError = message
}

// Changes reports whether there is anything to save. inStreak is what Save last returned.
func (t Tally) Changes(inStreak bool) bool { return t.failures > 0 || t.succeeded && inStreak }

// Save adds the tally to the queue's streak, rings if that starts or ends the
// trouble, and reports whether there is a streak now. Failures count for nothing
// while the queue's service, if it has one, is down: that has rung already.
func (t Tally) Save(ctx context.Context, tx *db.Tx, queue event.Queue, service string) (inStreak bool, err error) {
	state, err := Read(ctx, tx.Queries, queue)
	if err != nil {
		return false, err
	}
	if t.succeeded {
		if err := endStreak(ctx, tx, queue, &state); err != nil {
			return false, err
		}
	}
	down, err := isDown(ctx, tx, service)
	switch {
	case err != nil:
		return false, err
	case down && state.FailingSince == nil:
		// Those that led up to the outage belong to it too.
		state.Failures = 0
	case !down && t.failures > 0:
		if err := t.extendStreak(ctx, tx, queue, &state); err != nil {
			return false, err
		}
	}
	return state.Failures > 0, save(ctx, tx, state)
}

func isDown(ctx context.Context, tx *db.Tx, name string) (bool, error) {
	if name == "" {
		return false, nil
	}
	service, err := admission.Read(ctx, tx.Queries, name, tx.Now)
	return err == nil && service.IsDown(), err
}

func (t Tally) extendStreak(ctx context.Context, tx *db.Tx, queue event.Queue, state *State) error {
	state.Failures += t.failures
	state.LastError = t.lastError
	if state.FailingSince != nil || t.failingAfter < 0 || state.Failures < t.failingAfter {
		return nil
	}
	state.FailingSince = new(tx.Now)
	return event.Write(ctx, tx, event.QueueFailing{Queue: queue, Failures: state.Failures, LastError: t.lastError})
}

func endStreak(ctx context.Context, tx *db.Tx, queue event.Queue, state *State) error {
	before := *state
	state.Failures = 0
	state.LastError = ""
	state.FailingSince = nil
	if before.FailingSince == nil {
		return nil
	}
	return event.Write(ctx, tx, event.QueueWorksAgain{Queue: queue, Failures: before.Failures})
}
