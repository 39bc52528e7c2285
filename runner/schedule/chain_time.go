package schedule

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/chain"
	"github.com/belfry-cron/belfry/runner/task"
)

// The schedule of a task with After starts no run. It says how soon the chain may start one.

// longestLead is the most days from a business date to the last day whose trigger runs it, as with task.PreviousMonth.
const longestLead = 62

// follows reports whether the entry is that of a task with After.
func (s *Scheduler) follows(e entry) bool {
	t, _ := s.tasks.Get(e.Name)
	return e.Kind == Task && len(t.After) > 0
}

// withSchedule keeps the due dates whose time has come, and drops those that the task's schedule never calls for.
func (s *Scheduler) withSchedule(ctx context.Context, t task.Task, due []chain.Date) (follower, error) {
	schedule, scheduled := s.lookUp(key{Task, t.Name})
	if !scheduled {
		return follower{name: t.Name, retries: t.Retries, dates: due}, nil
	}
	f := follower{name: t.Name, retries: t.Retries}
	if len(schedule.Retries) > 0 {
		f.retries = schedule.Retries
	}
	row, err := s.node.DB.GetSchedule(ctx, db.GetScheduleParams{Kind: string(Task), Name: t.Name})
	if err != nil {
		return f, err
	}
	e := entryOf(schedule, row, nil)
	for _, d := range due {
		switch at, calledFor := e.timeFor(t, d); {
		case !calledFor || !e.Enabled:
			if err := s.passOver(ctx, t, d, calledFor); err != nil {
				return f, err
			}
		case d.IsRetry():
			f.dates = append(f.dates, d)
		case !at.After(s.node.DB.Now()):
			d.DueAt = new(later(*d.DueAt, at.UTC()))
			f.dates = append(f.dates, d)
		}
	}
	return f, nil
}

// timeFor returns the time before which the task must not start for a date: the first of
// the date's due times since its last start, or if none is left, the first of all.
func (e entry) timeFor(t task.Task, d chain.Date) (at time.Time, calledFor bool) {
	from, until := e.daysThatRun(t, d.BusinessDate)
	first := e.timeAfter(from.Add(-time.Nanosecond))
	if e.Spec.every > 0 && !first.Before(until) && until.Before(e.row.Since) {
		// An interval has no due times from before it was first seen.
		return from, true
	}
	if first.IsZero() || !first.Before(until) {
		return first, false
	}
	if d.StartedAt != nil {
		if next := e.timeAfter(later(*d.StartedAt, from.Add(-time.Nanosecond))); !next.IsZero() && next.Before(until) {
			return next, true
		}
	}
	return first, true
}

// daysThatRun returns the start and the end of the days on which a trigger stands for a date.
func (e entry) daysThatRun(t task.Task, date string) (from, until time.Time) {
	day, _ := time.Parse(time.DateOnly, date)
	for lead := range longestLead + 1 {
		if !slices.Contains(t.DatesOn(day.AddDate(0, 0, lead).Format(time.DateOnly)), date) {
			continue
		}
		if from.IsZero() {
			from = time.Date(day.Year(), day.Month(), day.Day()+lead, 0, 0, 0, 0, e.Location)
		}
		until = time.Date(day.Year(), day.Month(), day.Day()+lead+1, 0, 0, 0, 0, e.Location)
	}
	return from, until
}

// timeAfter is Spec.Next, but keeps an interval to the times that count from when it was first seen.
func (e entry) timeAfter(after time.Time) time.Time {
	if e.Spec.every > 0 {
		after, _ = e.Spec.through(e.row.Since, later(after, e.row.Since), e.Location)
	}
	return e.Spec.Next(after, e.Location)
}

// passDueTime moves on the schedule of a task with After. A task that has nothing
// to do at this time, since it has run after its predecessors, has not missed it.
func (s *Scheduler) passDueTime(ctx context.Context, e entry, due time.Time) error {
	t, _ := s.tasks.Get(e.Name)
	row := e.row
	row.NextAt = e.next(due)
	row.Missed = 0
	return s.node.DB.Tx(ctx, func(tx *db.Tx) error {
		allUpToDate := true
		for _, date := range t.DatesOn(due.In(e.Location).Format(time.DateOnly)) {
			upToDate, err := chain.Recheck(ctx, tx, e.Name, date)
			if err != nil {
				return err
			}
			allUpToDate = allUpToDate && upToDate
		}
		if err := save(ctx, tx.Queries, row); err != nil || !allUpToDate {
			return err
		}
		return tx.NoteTaskRan(ctx, db.NoteTaskRanParams{Name: e.Name, LastRunAt: tx.Now})
	})
}

// blocker returns the step that holds up an overdue task, or nil.
func (s *Scheduler) blocker(ctx context.Context, e entry) (*task.Blocker, error) {
	if e.OverdueSince == nil {
		return nil, nil
	}
	blocker, err := s.tasks.BlockerOn(ctx, e.Name, e.OverdueSince.In(e.Location).Format(time.DateOnly))
	if errors.Is(err, task.ErrUnknown) {
		// A reload replaces the tasks before their schedules.
		return nil, nil
	}
	return blocker, err
}
