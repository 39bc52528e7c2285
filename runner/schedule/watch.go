package schedule

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/event"
)

const defaultGrace = 5 * time.Minute

// expected is the first time for which the task has had no run, or zero.
func (e entry) expected() time.Time {
	next := e.Spec.Next(later(e.row.Since, e.task.WatchedSince), e.Location)
	afterRun := e.Spec.Next(e.task.LastRunAt, e.Location)
	if next.IsZero() || afterRun.IsZero() {
		return time.Time{}
	}
	// A run from a cron whose clock is a little ahead counts for the time that follows it.
	following := e.Spec.Next(afterRun, e.Location)
	if afterRun.Sub(e.task.LastRunAt) <= min(e.Grace, following.Sub(afterRun)/2) {
		afterRun = following
	}
	return later(next, afterRun).UTC()
}

// watched fills in what follows from the task's own record.
func (e entry) watched(task db.BelfryTask, now time.Time) entry {
	e.task = task
	if task.Paused || !e.Enabled {
		return e
	}
	expected := e.expected()
	if expected.IsZero() {
		return e
	}
	if expected.Before(now) && !e.isExcusedByHold(now) {
		e.OverdueSince = &expected
	}
	if e.Expect {
		e.NextAt = &expected
	}
	return e
}

// notifyIfMissed notifies once for a task that is overdue by its grace, and not again before it has run.
func (s *Scheduler) notifyIfMissed(ctx context.Context, e entry, now time.Time) error {
	if e.OverdueSince == nil || e.task.Missed || now.Sub(*e.OverdueSince) < e.Grace {
		return nil
	}
	if waits, err := s.waitsForService(ctx, e); err != nil || waits {
		return err
	}
	_, times := e.Spec.through(*e.OverdueSince, now.Add(-e.Grace), e.Location)
	missed := event.TaskMissed{Task: e.Name, Due: e.OverdueSince.In(e.Location), Times: int64(times)}
	blocker, err := s.blocker(ctx, e)
	if err != nil {
		return err
	}
	if blocker != nil {
		missed.Blocker = blocker.String()
	}
	err = s.node.DB.Tx(ctx, func(tx *db.Tx) error {
		first, err := tx.NoteTaskMissed(ctx, db.NoteTaskMissedParams{Name: e.Name, LastRunAt: e.task.LastRunAt})
		if err != nil || first == 0 {
			return err
		}
		return event.Write(ctx, tx, missed)
	})
	if err != nil {
		return fmt.Errorf("notify of the missed run of %s: %w", e.Name, err)
	}
	return nil
}

// ExpectedDates returns the business dates from one day to another, in order,
// for which a task should have run by now. It has none from before the task was first seen.
func (s *Scheduler) ExpectedDates(ctx context.Context, name, from, to string) ([]string, error) {
	first, err := time.ParseInLocation(time.DateOnly, from, time.UTC)
	if err != nil {
		return nil, err
	}
	schedule, err := s.Find(ctx, Task, name)
	if errors.Is(err, ErrNotFound) {
		return nil, nil
	}
	if err != nil || schedule.Spec.every > 24*time.Hour {
		return nil, err
	}
	t, err := s.tasks.Find(ctx, name)
	if err != nil {
		return nil, err
	}
	row, err := s.node.DB.GetTask(ctx, t.Name)
	if err != nil {
		return nil, fmt.Errorf("read the state of %s: %w", t.Name, err)
	}
	// A day early, for any zone.
	start := schedule.Spec.Next(later(row.FirstSeenAt, first.AddDate(0, 0, -1)), schedule.Location)
	var dates []string
	for day := range schedule.dueDays(start, s.node.DB.Now().Add(-schedule.Grace)) {
		run := t.DatesOn(day)
		if run[0] > to {
			break
		}
		dates = append(dates, slices.DeleteFunc(run, func(date string) bool { return date < from || date > to })...)
	}
	slices.Sort(dates)
	return slices.Compact(dates), nil
}

// dueDays yields each day that has one of the due times from first to last.
func (s Schedule) dueDays(first, last time.Time) iter.Seq[string] {
	return func(yield func(string) bool) {
		for due := first; !due.IsZero() && !due.After(last); {
			local := due.In(s.Location)
			if !yield(local.Format(time.DateOnly)) {
				return
			}
			midnight := time.Date(local.Year(), local.Month(), local.Day()+1, 0, 0, 0, 0, s.Location)
			lastOfDay, _ := s.Spec.through(due, later(due, midnight.Add(-time.Nanosecond)), s.Location)
			due = s.Spec.Next(lastOfDay, s.Location)
		}
	}
}
