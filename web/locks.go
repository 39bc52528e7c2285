package web

import (
	"time"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/runner/task"
	"github.com/belfry-cron/belfry/views"
)

func (s *server) locksPage(c echo.Context) (err error) {
	ctx := c.Request().Context()
	page := views.LocksPage{}
	if page.Tasks, err = s.runner.Tasks.Known(ctx); err != nil {
		return err
	}
	if page.Locks, err = s.runner.Locks.List(ctx); err != nil {
		return err
	}
	if page.Guards, err = s.runner.Tasks.Guards(ctx); err != nil {
		return err
	}
	if page.Backfills, err = s.runner.Tasks.Backfills(ctx); err != nil {
		return err
	}
	totals, err := s.runner.Tasks.Totals(ctx)
	if err != nil {
		return err
	}
	states := make([]task.State, len(totals))
	for i, t := range totals {
		states[i] = task.State{Task: t.Task, Paused: t.Paused}
	}
	if page.Schedules, err = s.listSchedules(ctx, states, nil); err != nil {
		return err
	}
	page.AppLocks = s.runner.Tasks.AppLocks(ctx)
	return show(s, c, views.SectionLocks, views.Locks, page)
}

func (s *server) releaseLock(c echo.Context) error {
	name := form.Value(c, views.FieldName)
	since, err := shownSince(c)
	if err != nil {
		return err
	}
	if err := s.runner.Locks.ReleaseStaleSince(c.Request().Context(), name, since); err != nil {
		return err
	}
	s.note(c, "lock.release", name, audit.Details{})
	return s.report(c, back(c, views.PathLocks), goodNews("The lock %s is released.", name))
}

// shownSince is when the lock or the guard beside a button was taken, or zero if the form does not say.
func shownSince(c echo.Context) (time.Time, error) {
	micros, err := form.ID(c, views.FieldSince)
	if err != nil || micros == 0 {
		return time.Time{}, err
	}
	return time.UnixMicro(micros), nil
}
