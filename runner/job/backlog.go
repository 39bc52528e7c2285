package job

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/admission"
	"github.com/belfry-cron/belfry/internal/event"
	"github.com/belfry-cron/belfry/internal/holdstate"
	"github.com/belfry-cron/belfry/internal/trouble"
)

const defaultAlertWait = time.Hour

// alertWaitOf goes by the stored setting, since a type that no live node has is the likeliest to have a backlog.
func alertWaitOf(t db.BelfryJobType) time.Duration {
	return cmp.Or(time.Duration(t.AlertWait)*time.Microsecond, defaultAlertWait)
}

func (q *Queue) publishAlertWait(ctx context.Context, row db.BelfryJobType, wait time.Duration) error {
	stored := max(wait.Microseconds(), 1)
	if wait < 0 {
		stored = NoAlert
	}
	if wait == alertWaitOf(row) || stored == row.AlertWait {
		return nil
	}
	return q.node.DB.SetJobTypeAlertWait(ctx, db.SetJobTypeAlertWaitParams{ID: row.ID, AlertWait: stored})
}

// backlogChange is what a look at a type's queue calls for. nil is nothing.
type backlogChange func(*db.Tx) error

// watchBacklogs rings for each type in which a due job has waited too long, and for each that has caught up.
func (q *Queue) watchBacklogs(ctx context.Context) error {
	types, err := q.node.DB.ListJobTypes(ctx)
	if err != nil {
		return fmt.Errorf("list job types: %w", err)
	}
	troubles, err := trouble.List(ctx, q.node.DB.Queries, event.Jobs)
	if err != nil {
		return err
	}
	for _, t := range types {
		if err := q.watchBacklog(ctx, t, troubles[t.Name].BacklogSince != nil); err != nil {
			return fmt.Errorf("watch the backlog of %s: %w", t.Name, err)
		}
	}
	return nil
}

// watchBacklog looks without a lock first, and again with it, since the queue may have moved in between.
func (q *Queue) watchBacklog(ctx context.Context, row db.BelfryJobType, rung bool) error {
	look := q.lookForBacklog
	if rung {
		look = q.lookForEndOfBacklog
	}
	change, err := look(ctx, q.node.DB.Queries, row)
	if err != nil || change == nil {
		return err
	}
	return q.writeOneIfAvailable(ctx, row.ID, func(t *typeTx) error {
		change, err := look(ctx, t.Queries, t.row)
		if err != nil || change == nil {
			return err
		}
		return change(t.Tx)
	})
}

func (q *Queue) lookForBacklog(ctx context.Context, queries *db.Queries, t db.BelfryJobType) (backlogChange, error) {
	now := q.node.DB.Now()
	wait := alertWaitOf(t)
	// No job is due before NextDue, so most types are passed over without a statement.
	if wait < 0 || isOwn(t.Name) || t.NextDue > now.Add(-wait).UnixMicro() {
		return nil, nil
	}
	oldest, err := oldestDue(ctx, queries, t, now)
	if err != nil || oldest == nil || now.Sub(*oldest) < wait {
		return nil, err
	}
	if excused, err := wasStoppedWithin(ctx, queries, t, now, wait); err != nil || excused {
		return nil, err
	}
	backlog := event.QueueBacklog{
		Type: t.Name, Due: *oldest, Now: now, Pending: t.Pending, Processing: t.Processing, Served: q.isServed(t, now),
	}
	return func(tx *db.Tx) error { return trouble.BeginBacklog(ctx, tx, backlog) }, nil
}

// lookForEndOfBacklog waits until the wait has halved, or a queue that hovers at its limit would ring all day.
func (q *Queue) lookForEndOfBacklog(ctx context.Context, queries *db.Queries, t db.BelfryJobType) (backlogChange, error) {
	wait := alertWaitOf(t)
	if wait < 0 {
		return func(tx *db.Tx) error {
			_, err := trouble.ForgetBacklog(ctx, tx, t.Name)
			return err
		}, nil
	}
	now := q.node.DB.Now()
	oldest, err := oldestDue(ctx, queries, t, now)
	if err != nil || oldest != nil && now.Sub(*oldest) >= wait/2 {
		return nil, err
	}
	return func(tx *db.Tx) error { return trouble.EndBacklog(ctx, tx, t.Name) }, nil
}

// wasStoppedWithin reports whether something that people already know of has kept
// the type's jobs from starting in the last while. Their wait counts from its end.
func wasStoppedWithin(ctx context.Context, q *db.Queries, t db.BelfryJobType, now time.Time, while time.Duration) (bool, error) {
	if t.Paused || now.Sub(timeOf(t.ResumedAt)) < while {
		return true, nil
	}
	if hold, err := holdstate.Read(ctx, q); err != nil || hold.WasHeldAfter(now.Add(-while)) {
		return err == nil, err
	}
	if t.Service == "" {
		return false, nil
	}
	service, err := admission.Read(ctx, q, t.Service, now)
	return err == nil && service.WasClosedWithin(while), err
}
