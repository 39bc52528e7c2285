package web

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/runner/task"
	"github.com/belfry-cron/belfry/views"
)

func (s *server) findTask(name string) (task.Task, error) {
	t, ok := s.runner.Tasks.Get(name)
	if !ok {
		return t, fmt.Errorf("%w %.200q", task.ErrUnknown, name)
	}
	return t, nil
}

func (s *server) tasksPage(c echo.Context) error {
	ctx := c.Request().Context()
	states, err := s.runner.Tasks.States(ctx)
	if err != nil {
		return err
	}
	groups, err := s.runner.Failures.Groups(ctx)
	if err != nil {
		return err
	}
	schedules, err := s.listSchedules(ctx, states, nil)
	if err != nil {
		return err
	}
	return show(s, c, views.SectionTasks, views.Tasks, views.TasksPage{States: states, Parked: groups, Schedules: schedules})
}

func (s *server) taskPage(c echo.Context) (err error) {
	ctx := c.Request().Context()
	page := views.TaskPage{BaseURL: s.publicURL(c), HasCronToken: s.options.CronToken != ""}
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
	return show(s, c, views.SectionTasks, views.Task, page)
}

func (s *server) runNow(c echo.Context) error {
	t, err := s.findTask(c.Param("name"))
	if err != nil {
		return err
	}
	force, err := boolField(c, views.FieldForce, false)
	if err != nil {
		return err
	}
	ticket, err := s.start(c, task.Request{
		Task:    t.Name,
		Trigger: task.Manual,
		Date:    textField(c, views.FieldDate),
		Params:  declaredParams(c, t, views.FieldParam),
		Force:   force,
	})
	if err != nil {
		return err
	}
	started, err := ticket.Started(c.Request().Context())
	if err != nil {
		return err
	}
	moment, cancel := context.WithTimeout(c.Request().Context(), s.moment)
	defer cancel()
	run, err := ticket.Wait(moment)
	if errors.Is(err, context.DeadlineExceeded) {
		return s.report(c, views.RunPath(started.ID), views.Flash{Tone: views.Busy, Text: t.Name + " has started."})
	}
	if err != nil {
		return err
	}
	return s.report(c, back(c, views.TaskPath(t.Name)), runFlash(run))
}

// start begins a run that a user or the API asked for, and audits the request.
func (s *server) start(c echo.Context, request task.Request) (*task.Ticket, error) {
	request.Who = who(c)
	ticket, err := s.runner.Tasks.Start(c.Request().Context(), request)
	if err != nil {
		return nil, err
	}
	var detail []string
	if request.Force {
		detail = append(detail, "force")
	}
	if request.Date != "" {
		detail = append(detail, "date="+request.Date)
	}
	for _, name := range slices.Sorted(maps.Keys(request.Params)) {
		detail = append(detail, fmt.Sprintf("%s=%q", name, request.Params[name]))
	}
	s.record(c, "task.run", request.Task, strings.Join(detail, " "))
	return ticket, nil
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
	return s.changeTask(c, "guard.reset", "The guard of %s is reset, so its next run goes through.", s.runner.Tasks.ResetGuard)
}

// changeTask applies change to the task in the path. news has a %s for its name.
func (s *server) changeTask(c echo.Context, action, news string, change func(context.Context, string) error) error {
	t, err := s.findTask(c.Param("name"))
	if err != nil {
		return err
	}
	if err := change(c.Request().Context(), t.Name); err != nil {
		return err
	}
	s.record(c, action, t.Name, "")
	return s.report(c, back(c, views.TaskPath(t.Name)), goodNews(news, t.Name))
}
