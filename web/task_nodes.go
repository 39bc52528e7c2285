package web

import (
	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/views"
)

func (s *server) forgetQuestion(c echo.Context) error {
	ctx := c.Request().Context()
	t, err := s.lists.Task(ctx, c.Param("name"))
	if err != nil {
		return err
	}
	waiting, err := s.runner.Tasks.WaitingRequests(ctx, t.Name)
	if err != nil {
		return err
	}
	return show(s, c, views.SectionTasks, views.ForgetQuestion, views.ForgetPage{Task: t, Waiting: len(waiting)})
}

func (s *server) forgetTask(c echo.Context) error {
	ctx := c.Request().Context()
	t, err := s.lists.Task(ctx, c.Param("name"))
	if err != nil {
		return err
	}
	if form.Value(c, views.FieldConfirm) != "1" {
		return s.redirect(c, views.ForgetPath(t.Name))
	}
	if err := s.changes.ForgetTask(ctx, route.Caller(c), t.Name); err != nil {
		return err
	}
	return s.report(c, views.PathTasks, goodNews("%s is retired. Its history stays.", t.Name))
}

func (s *server) cancelRequest(c echo.Context) error {
	id, err := form.PathID(c)
	if err != nil {
		return err
	}
	name, err := s.runner.Tasks.CancelRequest(c.Request().Context(), id, route.Caller(c).Name)
	if err != nil {
		return err
	}
	s.note(c, "trigger.cancel", name, audit.Details{})
	return s.report(c, back(c, views.TaskPath(name)), goodNews("The waiting trigger of %s is cancelled.", name))
}
