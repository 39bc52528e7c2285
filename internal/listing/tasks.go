package listing

import (
	"context"
	"errors"

	"github.com/belfry-cron/belfry/runner/task"
)

// smallResult holds the counts that a list quotes from a run's result.
const smallResult = 1 << 10

// TaskStates is Tasks.States without the large results of all but each task's newest run.
func (r *Reader) TaskStates(ctx context.Context) ([]task.State, error) {
	tasks, err := r.runner.Tasks.Known(ctx)
	if err != nil {
		return nil, err
	}
	states := []task.State{}
	for _, t := range tasks {
		state, err := r.runner.Tasks.State(ctx, t.Name)
		if errors.Is(err, task.ErrUnknown) {
			continue // a reload has just removed it
		}
		if err != nil {
			return nil, err
		}
		for i, run := range state.Recent {
			if i > 0 && len(run.Result) > smallResult {
				state.Recent[i].Result = nil
			}
		}
		states = append(states, state)
	}
	return states, nil
}
