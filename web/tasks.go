package web

import (
	"context"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/task"
	"github.com/belfry-cron/belfry/views"
)

func (s *server) listTasks(ctx context.Context) (page views.TasksPage, err error) {
	if page.States, err = s.lists.TaskStates(ctx); err != nil {
		return page, err
	}
	if page.Parked, err = s.runner.Failures.Summary(ctx, failure.Filter{}, views.MaxGroupsShown); err != nil {
		return page, err
	}
	if page.Servers, err = s.runner.Tasks.Nodes(ctx); err != nil {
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
	page.Filter = nameFilter(c)
	return show(s, c, views.SectionTasks, views.Tasks, page)
}

func (s *server) taskPage(c echo.Context) error {
	page, err := s.readTaskPage(c, c.Param("name"))
	if err != nil {
		return err
	}
	return show(s, c, views.SectionTasks, views.Task, page)
}

func (s *server) readTaskPage(c echo.Context, name string) (page views.TaskPage, err error) {
	ctx := c.Request().Context()
	page = views.TaskPage{BaseURL: s.publicURL(c), HasCronToken: s.options.CronToken != ""}
	if page.State, err = s.runner.Tasks.State(ctx, name); err != nil {
		return page, err
	}
	if page.Retries, err = s.runner.Tasks.WaitingRetries(ctx, page.State.Task.Name, views.MaxRetriesShown+1); err != nil {
		return page, err
	}
	if page.Requests, err = s.runner.Tasks.WaitingRequests(ctx, page.State.Task.Name); err != nil {
		return page, err
	}
	nodes, err := s.runner.Tasks.Nodes(ctx)
	if err != nil {
		return page, err
	}
	page.Nodes = nodes[page.State.Task.Name]
	ofTask := failure.Filter{Queue: page.State.Task.Name}
	if page.Parked, err = s.runner.Failures.Summary(ctx, ofTask, views.MaxGroupsShown); err != nil {
		return page, err
	}
	if page.Schedules, err = s.listSchedules(ctx, []task.State{page.State}, nil); err != nil {
		return page, err
	}
	guards, err := s.runner.Tasks.Guards(ctx)
	if err != nil {
		return page, err
	}
	if i := slices.IndexFunc(guards, func(g task.Guard) bool { return g.Task == page.State.Task.Name }); i >= 0 {
		page.Guard = &guards[i]
	}
	if page.Calendar, err = s.calendar(c, page.State.Task); err != nil {
		return page, err
	}
	if page.Chain, err = s.runner.Tasks.Chain(ctx, name, form.Text(c, views.FieldChain)); err != nil {
		return page, err
	}
	if page.Backfills, err = s.runner.Tasks.Backfills(ctx); err != nil {
		return page, err
	}
	page.Backfills = slices.DeleteFunc(page.Backfills, func(b task.BackfillState) bool {
		return b.Task != page.State.Task.Name
	})
	if page.Service, err = s.serviceStatus(ctx, page.State.Task.Service); err != nil {
		return page, err
	}
	if page.Periods, err = s.runner.Runs.Durations(ctx, page.State.Task.Name); err != nil {
		return page, err
	}
	page.Advice = s.advise(ctx, page.State)
	page.Form = views.RunForm{Pick: pickFields(c), Params: s.lists.MaskedDefaults(page.State.Task)}
	return page, nil
}

func (s *server) pauseTask(c echo.Context) error {
	return s.changeTask(c, "task.pause", "%s is paused. Until it is resumed, only Run now, a backfill and the command line run it.",
		func(ctx context.Context, name string) error { return s.runner.Tasks.SetPaused(ctx, name, true) })
}

func (s *server) resumeTask(c echo.Context) error {
	return s.changeTask(c, "task.resume", "%s is no longer paused.",
		func(ctx context.Context, name string) error { return s.runner.Tasks.SetPaused(ctx, name, false) })
}

func (s *server) resetGuard(c echo.Context) error {
	since, err := shownSince(c)
	if err != nil {
		return err
	}
	return s.changeTask(c, "guard.reset", "The guard of %s is reset, so its next run goes through.",
		func(ctx context.Context, name string) error { return s.runner.Tasks.ResetGuardSince(ctx, name, since) })
}

// changeTask applies change to the task in the path. news has a %s for its name.
func (s *server) changeTask(c echo.Context, action, news string, change func(context.Context, string) error) error {
	t, err := s.lists.Task(c.Request().Context(), c.Param("name"))
	if err != nil {
		return err
	}
	if err := change(c.Request().Context(), t.Name); err != nil {
		return err
	}
	s.note(c, action, t.Name, audit.Details{})
	return s.report(c, back(c, views.TaskPath(t.Name)), goodNews(news, t.Name))
}
