package web

import (
	"errors"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/runner/task"
	"github.com/belfry-cron/belfry/views"
)

func (s *server) runsPage(c echo.Context) error {
	filter, err := s.lists.RunFilter(c)
	if err != nil {
		return err
	}
	list, err := s.lists.Runs(c, filter, pageSize)
	if err != nil {
		return err
	}
	page := views.RunsPage{Runs: list.Items, Filter: filter, Next: list.Next}
	if page.Tasks, err = s.runner.Tasks.Known(c.Request().Context()); err != nil {
		return err
	}
	return show(s, c, views.SectionRuns, views.Runs, page)
}

// triedItemsPerPage is more than the 1,000 successes that a run lists, so that its first page has the first failures.
const triedItemsPerPage = 1500

func (s *server) runPage(c echo.Context) error {
	ctx := c.Request().Context()
	run, err := s.lists.Run(c)
	if err != nil {
		return err
	}
	page := views.RunPage{Run: run}
	_, err = s.runner.Tasks.Find(ctx, run.Task)
	if err != nil && !errors.Is(err, task.ErrUnknown) {
		return err
	}
	page.Defined = err == nil
	if page.ItemsAfter, err = form.ID(c, views.FieldAfter); err != nil {
		return err
	}
	if page.Items, page.NextItems, err = s.runner.Runs.ItemsAfter(ctx, run.ID, page.ItemsAfter, triedItemsPerPage); err != nil {
		return err
	}
	if route.Caller(c).May(auth.ReadData) {
		if page.Output, err = s.runner.Runs.Output(ctx, run.ID); err != nil {
			return err
		}
	}
	return show(s, c, views.SectionRuns, views.Run, page)
}

func (s *server) cancelRun(c echo.Context) error {
	id, err := form.PathID(c)
	if err != nil {
		return err
	}
	if err := s.changes.CancelRun(c.Request().Context(), route.Caller(c), id); err != nil {
		return err
	}
	return s.report(c, back(c, views.RunPath(id)), goodNews("Run %d is being cancelled.", id))
}
