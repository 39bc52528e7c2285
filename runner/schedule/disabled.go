package schedule

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/passedover"
	"github.com/belfry-cron/belfry/runner/task"
)

// listPassedOver lists as left the days that a dated task's disabled schedule has passed over until now.
// The row's Since says how far that has been done. It returns errChanged if the row is no longer as it was read.
func (s *Scheduler) listPassedOver(ctx context.Context, schedule Schedule, row db.BelfrySchedule, now time.Time) error {
	if row.Enabled || schedule.Kind != Task {
		return nil
	}
	t, defined := s.tasks.Get(schedule.Name)
	if !defined || !t.IsDated() {
		return nil
	}
	schedule = schedule.withTiming(row.Timing)
	first := schedule.next(passedOverSince(row))
	if !isDue(first, now) {
		return nil
	}
	days := passedOverDays(t)
	for day := range schedule.dueDays(*first, now) {
		days.Dates = append(days.Dates, t.DatesOn(day)...)
	}
	slices.Sort(days.Dates)
	days.Dates = slices.Compact(days.Dates)
	row.Since, _ = schedule.Spec.through(*first, now, schedule.Location)
	row.Since = row.Since.UTC()
	return s.node.DB.Tx(ctx, func(tx *db.Tx) error {
		if err := passedover.Record(ctx, tx, days); err != nil {
			return err
		}
		return save(ctx, tx.Queries, row)
	})
}

// passedOverDays describes dates that a task would have run with its default params.
func passedOverDays(t task.Task, dates ...string) passedover.Days {
	days := passedover.Days{Task: t.Name, Dates: dates, Params: map[string]string{}, OneAttempt: t.OncePerDate == task.OnceAny}
	for name, param := range t.Params {
		days.Params[name] = param.Default
	}
	return days
}

// passedOverSince also suits a schedule that an older release disabled, which left Since as it was.
func passedOverSince(row db.BelfrySchedule) time.Time {
	if row.LastAt == nil {
		return row.Since
	}
	return later(row.Since, *row.LastAt)
}

// watchDisabled is listPassedOver for a round of the scheduler.
func (s *Scheduler) watchDisabled(ctx context.Context, e entry) error {
	err := s.listPassedOver(ctx, e.Schedule, e.row, s.node.DB.Now())
	if err != nil && !errors.Is(err, errChanged) {
		return fmt.Errorf("list the days that %s passes over: %w", e.Name, err)
	}
	return nil
}

// disabledSince is the Since of a schedule that is disabled now. A due time that was still waiting is passed over too.
func (s Schedule) disabledSince(row db.BelfrySchedule, now time.Time) time.Time {
	if row.NextAt == nil {
		return now
	}
	return row.NextAt.Add(-max(s.Spec.every, time.Microsecond))
}
