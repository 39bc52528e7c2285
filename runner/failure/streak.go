package failure

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/event"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/internal/trouble"
	"github.com/belfry-cron/belfry/runner/action"
)

// NoAlert, as a Policy's FailingAfter, turns that notification off.
const NoAlert = -1

// Streak counts the items of a queue whose first attempts have failed since an item last succeeded.
type Streak struct {
	Queue     string `json:"queue"`
	Failures  int    `json:"failure_streak"`
	LastError string `json:"last_error"`
	// FailingSince is when the streak reached FailingAfter, or nil.
	FailingSince *time.Time `json:"failing_since"`
}

// Streaks lists the queues that have a streak, by name.
func (b *Book) Streaks(ctx context.Context) ([]Streak, error) {
	rows, err := b.node.DB.ListQueueTroubles(ctx, string(event.Items))
	if err != nil {
		return nil, fmt.Errorf("list the failing queues: %w", err)
	}
	streaks := make([]Streak, len(rows))
	for i, r := range rows {
		streaks[i] = Streak{Queue: r.Name, Failures: int(r.Failures), LastError: r.LastError, FailingSince: r.FailingSince}
	}
	return streaks, nil
}

func (b *Book) forgetOldStreaks(ctx context.Context, c *node.Cleaning) error {
	return trouble.ForgetOld(ctx, b.node.DB.Queries, event.Items, c.Before)
}

func (p *Pass) asQueue() event.Queue { return event.Queue{Of: event.Items, Name: p.queue} }

func (p *Pass) loadStreak(ctx context.Context) error {
	state, err := trouble.Read(ctx, p.book.node.DB.Queries, p.asQueue())
	p.inStreak.Store(state.Failures > 0)
	return err
}

// countInStreak counts an item whose record went from old to row, if that was its first failure.
// Retries are left out, since a few broken items that come round together say nothing about their queue.
func (p *Pass) countInStreak(tx *queueTx, old, row db.BelfryFailure) {
	if old.Attempts == 0 && row.Attempts == 1 {
		tx.tally.Fail(cmp.Or(row.LastError, row.Code), p.policy.FailingAfter)
	}
}

// saveStreak records what the transaction has counted, unless a success came with it: a batch has no order.
func (p *Pass) saveStreak(ctx context.Context, tx *queueTx, succeeded bool) error {
	if succeeded {
		tx.tally.Succeed()
	}
	if !tx.tally.Changes(true) {
		return nil
	}
	_, err := tx.tally.Save(ctx, tx.Tx, p.asQueue(), p.policy.Service)
	return err
}

func (r Result) succeeded() bool { return r.Outcome.Status == action.OK }
