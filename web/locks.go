package web

import (
	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/runner/lock"
	"github.com/belfry-cron/belfry/views"
)

func (s *server) locksPage(c echo.Context) (err error) {
	ctx := c.Request().Context()
	page := views.LocksPage{Tasks: s.runner.Tasks.All()}
	if page.Locks, err = s.runner.Locks.List(ctx); err != nil {
		return err
	}
	if page.Guards, err = s.runner.Tasks.Guards(ctx); err != nil {
		return err
	}
	return show(s, c, views.SectionLocks, views.Locks, page)
}

func (s *server) releaseLock(c echo.Context) error {
	name := field(c, views.FieldName)
	if err := s.runner.Locks.ReleaseStale(c.Request().Context(), name); err != nil {
		return err
	}
	s.record(c, "lock.release", name, "")
	return s.report(c, back(c, views.PathLocks), goodNews("The lock %s is released.", name))
}

func (s *server) apiLocks(c echo.Context) error {
	rows, err := s.runner.Locks.List(c.Request().Context())
	if err != nil {
		return err
	}
	return answerByName(c, rows, func(row lock.Row) string { return row.Name })
}
