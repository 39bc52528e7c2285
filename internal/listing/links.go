package listing

import (
	"context"
	"strings"

	"github.com/belfry-cron/belfry/internal/event"
	"github.com/belfry-cron/belfry/internal/node"
)

// DeadLinks returns those of paths that lead to a removed record, or to a task that this node does not define.
func (r *Reader) DeadLinks(ctx context.Context, paths []string) (map[string]bool, error) {
	dead, err := event.DeadLinks(ctx, node.Of(r.runner).DB.Queries, paths)
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		if r.leadsToUnknownTask(path) {
			dead[path] = true
		}
	}
	return dead, nil
}

func (r *Reader) leadsToUnknownTask(path string) bool {
	name, leadsToTask := strings.CutPrefix(path, event.TaskPrefix)
	_, defined := r.runner.Tasks.Get(name)
	return leadsToTask && !defined
}
