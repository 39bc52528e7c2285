package web

import (
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/runner/task"
	"github.com/belfry-cron/belfry/views"
)

// listRuns returns one page of the runs that the query asks for, and the cursor of the next.
func (s *server) listRuns(c echo.Context, size int) (filter task.Filter, runs []task.Run, next int64, err error) {
	filter = task.Filter{Task: strings.ToLower(textField(c, views.FieldTask)), Limit: size + 1}
	filter.Status, err = choiceField(c, views.FieldStatus, task.Running, task.OK, task.Skipped, task.Failed, task.Cancelled)
	if err != nil {
		return filter, nil, 0, err
	}
	if filter.After, err = idField(c, views.FieldAfter); err != nil {
		return filter, nil, 0, err
	}
	runs, err = s.runner.Runs.List(c.Request().Context(), filter)
	for i := range runs {
		runs[i] = s.scrubParams(runs[i])
	}
	runs, next = cutPage(runs, size, func(r task.Run) int64 { return r.ID })
	return filter, runs, next, err
}

func (s *server) findRun(c echo.Context) (task.Run, error) {
	id, err := pathID(c)
	if err != nil {
		return task.Run{}, err
	}
	run, err := s.runner.Runs.Get(c.Request().Context(), id)
	return s.scrubParams(run), err
}

func (s *server) runsPage(c echo.Context) error {
	filter, runs, next, err := s.listRuns(c, pageSize)
	if err != nil {
		return err
	}
	return show(s, c, views.SectionRuns, views.Runs, views.RunsPage{Runs: runs, Filter: filter, Tasks: s.runner.Tasks.All(), Next: next})
}

func (s *server) runPage(c echo.Context) error {
	ctx := c.Request().Context()
	run, err := s.findRun(c)
	if err != nil {
		return err
	}
	page := views.RunPage{Run: run}
	_, page.Defined = s.runner.Tasks.Get(run.Task)
	if page.Items, err = s.runner.Runs.Items(ctx, run.ID); err != nil {
		return err
	}
	if !currentUser(c).Role.Includes(auth.Operator) {
		page.Run.Result = nil
	} else if page.Output, err = s.runner.Runs.Output(ctx, run.ID); err != nil {
		return err
	}
	return show(s, c, views.SectionRuns, views.Run, page)
}

func (s *server) cancelRun(c echo.Context) error {
	id, err := s.cancel(c)
	if err != nil {
		return err
	}
	return s.report(c, back(c, views.RunPath(id)), goodNews("Run %d is being cancelled.", id))
}

// cancel cancels the run in the path, for a user or the API.
func (s *server) cancel(c echo.Context) (int64, error) {
	id, err := pathID(c)
	if err != nil {
		return 0, err
	}
	if err := s.runner.Tasks.Cancel(c.Request().Context(), id, who(c)); err != nil {
		return 0, err
	}
	s.record(c, "run.cancel", strconv.FormatInt(id, 10), "")
	return id, nil
}
