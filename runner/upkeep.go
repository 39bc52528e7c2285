package runner

import (
	"cmp"
	"context"
	"errors"
	"time"
)

const (
	cleanInterval = time.Minute
	// upkeepLimit keeps a backlog of old rows from holding up a tick or a run.
	upkeepLimit = 5 * time.Second
)

// Upkeep ends a hold or a pause whose time is up, recovers the work of dead nodes and removes what is older than
// Retention, leaving for the next call what takes over five seconds. Serve does this all the time.
func (r *Runner) Upkeep(ctx context.Context) error {
	return errors.Join(r.followStops(ctx), r.recover(ctx), r.clean(ctx, upkeepLimit))
}

func (r *Runner) recover(ctx context.Context) error {
	if err := r.node.Evict(ctx); err != nil {
		return err
	}
	return r.node.Recover(ctx)
}

func (r *Runner) clean(ctx context.Context, limit time.Duration) error {
	before := r.node.DB.Now().Add(-cmp.Or(r.options.Retention, defaultRetention))
	return errors.Join(r.node.Clean(ctx, before, limit), r.alerts.Clean(ctx))
}
