package listing

import (
	"context"
	"slices"
	"strings"

	"github.com/belfry-cron/belfry/internal/event"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/runner/task"
)

// DeadLinks returns those of paths that lead to a removed record, or to a task that no node has.
func (r *Reader) DeadLinks(ctx context.Context, paths []string) (map[string]bool, error) {
	dead, err := event.DeadLinks(ctx, node.Of(r.runner).DB.Queries, paths)
	if err != nil {
		return nil, err
	}
	tasks, err := r.runner.Tasks.Known(ctx)
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		if leadsToUnknownTask(path, tasks) {
			dead[path] = true
		}
	}
	return dead, nil
}

func leadsToUnknownTask(path string, known []task.Task) bool {
	name, leadsToTask := strings.CutPrefix(path, event.TaskPrefix)
	return leadsToTask && !slices.ContainsFunc(known, func(t task.Task) bool { return t.Name == name })
}
