package web

import (
	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/form"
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
	name := form.Value(c, views.FieldName)
	if err := s.runner.Locks.ReleaseStale(c.Request().Context(), name); err != nil {
		return err
	}
	s.note(c, "lock.release", name, audit.Details{})
	return s.report(c, back(c, views.PathLocks), goodNews("The lock %s is released.", name))
}
