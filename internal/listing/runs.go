package listing

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/form"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/runner/task"
)

// Task returns any node's task of that name, in any letter case.
func (r *Reader) Task(ctx context.Context, name string) (task.Task, error) {
	t, err := r.runner.Tasks.Find(ctx, name)
	if errors.Is(err, task.ErrUnknown) {
		return t, fmt.Errorf("%w %.200q", task.ErrUnknown, name)
	}
	return t, err
}

// Runs returns one page of the runs under a filter.
func (r *Reader) Runs(c echo.Context, filter task.Filter, size int) (Page[task.Run], error) {
	filter.Limit = size + 1
	only := route.Caller(c).Only
	runs, err := r.runsWithin(c.Request().Context(), only, filter)
	for i := range runs {
		runs[i] = r.ShowRun(only, runs[i])
	}
	runs, next := Cut(runs, size, func(run task.Run) int64 { return run.ID })
	return Page[task.Run]{Items: runs, After: filter.After, Next: next}, err
}

// Run returns the run in the path.
func (r *Reader) Run(c echo.Context) (task.Run, error) {
	id, err := form.PathID(c)
	if err != nil {
		return task.Run{}, err
	}
	run, err := r.runner.Runs.Get(c.Request().Context(), id)
	only := route.Caller(c).Only
	if err == nil && !only.Has(run.Task) {
		return task.Run{}, task.ErrRunNotFound
	}
	return r.ShowRun(only, run), err
}

// MaskParams masks the secrets in a run's params.
func (r *Reader) MaskParams(run task.Run) task.Run {
	run.Params = maps.Clone(run.Params)
	for name, value := range run.Params {
		run.Params[name] = r.secrets.Scrub(value)
	}
	return run
}

// MaskedDefaults returns the defaults of a task's params, with the secrets from belfry.yaml masked.
func (r *Reader) MaskedDefaults(t task.Task) map[string]string {
	defaults := map[string]string{}
	for name, param := range t.Params {
		defaults[name] = r.secrets.Scrub(param.Default)
	}
	return defaults
}
