package runner

import (
	"context"
	"time"
)

// followInterval is how soon a serving node ends a hold or a pause whose time is up.
const followInterval = time.Second

// followStops ends the hold and the pauses whose time is up. In another environment's database it only says so.
func (r *Runner) followStops(ctx context.Context) error {
	state, err := r.node.Hold.Refresh(ctx)
	if err != nil {
		return err
	}
	if err := r.node.Hold.CheckEnvironment(state); err != nil {
		return err
	}
	return r.node.Pauses.EndDue(ctx)
}
