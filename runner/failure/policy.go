package failure

import (
	"cmp"
	"strings"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/trouble"
	"github.com/belfry-cron/belfry/runner/action"
)

const (
	defaultExhaustedAfter = 5
	defaultGiveUpAfter    = 24 * time.Hour
	// forgetAfter is how long a record may go untouched once its row has left the queue.
	forgetAfter = 7 * 24 * time.Hour
)

// Policy says how a queue's items back off. The zero Policy has the defaults.
type Policy struct {
	// Backoff is the delay after each failure in a row, the last one repeating:
	// 1m, 5m, 30m, 2h, 24h unless set.
	Backoff []time.Duration
	// ExhaustedAfter is the failure in a row that sends a notification: the 5th unless set.
	ExhaustedAfter int
	// GiveUpAfter is how long an item may be put off before that is an error: 24 hours unless set.
	GiveUpAfter time.Duration
	// FailingAfter is how many items must fail their first attempt in a row before a notification: 20 unless set, or [NoAlert].
	FailingAfter int
	// Service names the service that the items call, if any. Failures while it is down make no streak.
	Service string
	// NoAttempts keeps what the Pass records out of [Book.Attempts]. A task with items sets it, as its run has them.
	NoAttempts bool
}

// WithDefaults fills in what is not set.
func (p Policy) WithDefaults() Policy {
	if len(p.Backoff) == 0 {
		p.Backoff = []time.Duration{time.Minute, 5 * time.Minute, 30 * time.Minute, 2 * time.Hour, 24 * time.Hour}
	}
	p.ExhaustedAfter = cmp.Or(p.ExhaustedAfter, defaultExhaustedAfter)
	p.GiveUpAfter = cmp.Or(p.GiveUpAfter, defaultGiveUpAfter)
	p.FailingAfter = cmp.Or(p.FailingAfter, trouble.DefaultFailingAfter)
	return p
}

func (p Policy) delay(failures int64) time.Duration {
	return p.Backoff[min(int(failures), len(p.Backoff))-1]
}

// park works out a record's state, next attempt and notification after an attempt that did not succeed.
func (p Policy) park(row db.BelfryFailure, outcome action.Outcome, now time.Time) db.BelfryFailure {
	state := cmp.Or(State(row.State), Waiting)
	delay := p.delay(1)
	if outcome.Status == action.Failed {
		row.Attempts++
		delay = p.delay(row.Attempts)
		switch {
		case state == Dismissed || state == Permanent:
			// Only a person lifts these.
		case outcome.Permanent:
			state = Permanent
		case row.Attempts >= int64(p.ExhaustedAfter):
			state = Exhausted
		default:
			state = Waiting
		}
	}
	if outcome.RetryIn != nil {
		delay = *outcome.RetryIn
	}
	row.State = string(state)
	row.NextAttemptAt = nil
	if state == Waiting || state == Exhausted {
		row.NextAttemptAt = new(now.Add(max(delay, outcome.RetryAfter)))
	}
	// An item makes one notification for each of these states.
	if (state == Exhausted || state == Permanent) && !strings.Contains(row.HasRung, row.State) {
		row.MustRing = row.State
		row.HasRung += " " + row.State
	}
	return row
}
