package job

import (
	"cmp"
	"context"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/event"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/internal/trouble"
)

// NoAlert, as a type's FailingAfter or AlertWait, turns that notification off.
const NoAlert = -1

// countInStreak leaves out retries, since a few broken jobs that come round
// together say nothing about their type, and attempts that were cut short.
func (t *typeTx) countInStreak(claimed claimedJob, r attemptResult) {
	switch {
	case r.succeeded():
		t.tally.Succeed()
	case r.failingAfter != 0 && claimed.attempt == 1 && !claimed.isCancelling():
		t.tally.Fail(cmp.Or(r.Message, r.Code), r.failingAfter)
	}
}

// saveStreak costs a type whose jobs succeed no statement.
func (t *typeTx) saveStreak(ctx context.Context) error {
	if !t.tally.Changes(t.row.InStreak) || isOwn(t.row.Name) {
		return nil
	}
	inStreak, err := t.tally.Save(ctx, t.Tx, event.Queue{Of: event.Jobs, Name: t.row.Name}, t.row.Service)
	if err != nil || inStreak == t.row.InStreak {
		return err
	}
	t.row.InStreak = inStreak
	return t.Deferred.SetJobTypeInStreak(ctx, db.SetJobTypeInStreakParams{ID: t.row.ID, InStreak: inStreak})
}

func (q *Queue) forgetOldStreaks(ctx context.Context, c *node.Cleaning) error {
	return trouble.ForgetOld(ctx, q.node.DB.Queries, event.Jobs, c.Before)
}
