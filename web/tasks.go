package web

import (
	"context"
	"errors"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/runner/task"
	"github.com/belfry-cron/belfry/views"
)

func (s *server) listTasks(ctx context.Context) (page views.TasksPage, err error) {
	if page.States, err = s.runner.Tasks.States(ctx); err != nil {
		return page, err
	}
	if page.Parked, err = s.runner.Failures.Groups(ctx); err != nil {
		return page, err
	}
	page.Schedules, err = s.listSchedules(ctx, page.States, nil)
	return page, err
}

func (s *server) tasksPage(c echo.Context) error {
	page, err := s.listTasks(c.Request().Context())
	if err != nil {
		return err
	}
	return show(s, c, views.SectionTasks, views.Tasks, page)
}

func (s *server) taskPage(c echo.Context) (err error) {
	ctx := c.Request().Context()
	page := views.TaskPage{BaseURL: s.publicURL(c), HasCronToken: s.options.CronToken != "", Pick: pickFields(c)}
	if page.State, err = s.runner.Tasks.State(ctx, c.Param("name")); err != nil {
		return err
	}
	if page.Parked, err = s.runner.Failures.Groups(ctx); err != nil {
		return err
	}
	if page.Schedules, err = s.listSchedules(ctx, []task.State{page.State}, nil); err != nil {
		return err
	}
	guards, err := s.runner.Tasks.Guards(ctx)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(guards, func(g task.Guard) bool { return g.Task == page.State.Task.Name }); i >= 0 {
		page.Guard = &guards[i]
	}
	if page.Calendar, err = s.calendar(c, page.State.Task); err != nil {
		return err
	}
	if page.Backfills, err = s.runner.Tasks.Backfills(ctx); err != nil {
		return err
	}
	page.Backfills = slices.DeleteFunc(page.Backfills, func(b task.BackfillState) bool {
		return b.Task != page.State.Task.Name
	})
	page.Advice = s.advise(ctx, page.State)
	page.Defaults = s.lists.MaskedDefaults(page.State.Task)
	return show(s, c, views.SectionTasks, views.Task, page)
}

func (s *server) runNow(c echo.Context) error {
	t, err := s.lists.Task(c.Param("name"))
	if err != nil {
		return err
	}
	force, err := form.Bool(c, views.FieldForce, false)
	if err != nil {
		return err
	}
	params, err := s.formParams(c, t)
	if err != nil {
		return err
	}
	pick := pickFields(c)
	request := task.Request{
		Task: t.Name, Trigger: task.Manual, Date: pick.Date, Through: pick.Through, Params: params, Force: force,
	}
	severalByDefault := t.Dates != "" && t.Dates != task.Yesterday
	if pick.Through != "" || (pick.Date == "" && severalByDefault) {
		return s.runDays(c, request)
	}
	ticket, err := s.changes.StartRun(c.Request().Context(), route.Caller(c), request)
	if err != nil {
		return err
	}
	run, err := s.awaitMoment(c, ticket)
	if err != nil {
		return err
	}
	if run.Status == task.Running {
		return s.report(c, views.RunPath(run.ID), views.Flash{Tone: views.Busy, Text: t.Name + " has started."})
	}
	return s.report(c, back(c, views.TaskPath(t.Name)), runFlash(run))
}

// awaitMoment waits for s.moment. It returns the request's last run if that has ended by then,
// and otherwise its first run as it started.
func (s *server) awaitMoment(c echo.Context, ticket *task.Ticket) (task.Run, error) {
	started, err := ticket.Started(c.Request().Context())
	if err != nil {
		return started, err
	}
	moment, cancel := context.WithTimeout(c.Request().Context(), s.moment)
	defer cancel()
	run, err := ticket.Wait(moment)
	if errors.Is(err, context.DeadlineExceeded) {
		return started, nil
	}
	return run, err
}

func (s *server) pauseTask(c echo.Context) error {
	return s.changeTask(c, "task.pause", "%s is paused. Until it is resumed, only Run now and the command line run it.",
		func(ctx context.Context, name string) error { return s.runner.Tasks.SetPaused(ctx, name, true) })
}

func (s *server) resumeTask(c echo.Context) error {
	return s.changeTask(c, "task.resume", "%s is no longer paused.",
		func(ctx context.Context, name string) error { return s.runner.Tasks.SetPaused(ctx, name, false) })
}

func (s *server) resetGuard(c echo.Context) error {
	return s.changeTask(c, "guard.reset", "The guard of %s is reset, so its next run goes through.",
		s.runner.Tasks.ResetGuard)
}

// changeTask applies change to the task in the path. news has a %s for its name.
func (s *server) changeTask(c echo.Context, action, news string, change func(context.Context, string) error) error {
	t, err := s.lists.Task(c.Param("name"))
	if err != nil {
		return err
	}
	if err := change(c.Request().Context(), t.Name); err != nil {
		return err
	}
	s.note(c, action, t.Name, audit.Details{})
	return s.report(c, back(c, views.TaskPath(t.Name)), goodNews(news, t.Name))
}
