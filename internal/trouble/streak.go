package trouble

import (
	"context"

	"github.com/belfry-cron/belfry/db"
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
// trouble, and reports whether there is a streak now. Failures that are
// explained, as by a service that is down, count for nothing.
func (t Tally) Save(ctx context.Context, tx *db.Tx, queue event.Queue, explained bool) (inStreak bool, err error) {
	state, err := Read(ctx, tx.Queries, queue)
	if err != nil {
		return false, err
	}
	if t.succeeded {
		if err := endStreak(ctx, tx, queue, &state); err != nil {
			return false, err
		}
	}
	switch {
	case t.failures == 0:
	case !explained:
		if err := t.extendStreak(ctx, tx, queue, &state); err != nil {
			return false, err
		}
	case state.FailingSince == nil:
		// Those that led up to the explanation belong to it too.
		state.Failures = 0
	}
	return state.Failures > 0, save(ctx, tx, state)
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
