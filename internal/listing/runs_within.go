package listing

import (
	"context"
	"fmt"

	"github.com/belfry-cron/belfry/internal/naming"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/runner/task"
)

// runsWithin is Runs.List for the runs of a scope's tasks.
func (r *Reader) runsWithin(ctx context.Context, only naming.Scope, filter task.Filter) ([]task.Run, error) {
	if !only.IsLimited() {
		return r.runner.Runs.List(ctx, filter)
	}
	names, err := r.namesWithRuns(ctx, filter)
	if err != nil {
		return nil, err
	}
	return byName[task.Run]{
		read: func(name string, after int64, limit int) ([]task.Run, error) {
			ofTask := filter
			ofTask.Task = name
			ofTask.After = after
			ofTask.Limit = limit
			return r.runner.Runs.List(ctx, ofTask)
		},
		id:      func(run task.Run) int64 { return run.ID },
		compare: filter.Compare,
	}.merge(only.Names(names), filter.After, filter.Limit)
}

// namesWithRuns has the tasks that are gone too, whose history stays.
func (r *Reader) namesWithRuns(ctx context.Context, filter task.Filter) ([]string, error) {
	if filter.Task != "" {
		return []string{filter.Task}, nil
	}
	rows, err := node.Of(r.runner).DB.ListTasks(ctx)
	if err != nil {
		return nil, fmt.Errorf("list tasks: %w", err)
	}
	names := make([]string, len(rows))
	for i, row := range rows {
		names[i] = row.Name
	}
	return names, nil
}

// ShowRun is a run as the holder of a scope may see it. Its secrets are masked. For a limited scope
// a skip has only its reason, since its message can name whoever held the lock or was waited for.
func (r *Reader) ShowRun(only naming.Scope, run task.Run) task.Run {
	if only.IsLimited() && run.Status == task.Skipped {
		run.Message = ""
	}
	return r.MaskParams(run)
}
