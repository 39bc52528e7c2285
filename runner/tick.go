package runner

import (
	"context"
	"errors"

	"github.com/belfry-cron/belfry/internal/bulk"
)

// TickReport counts what a tick started.
type TickReport struct {
	Runs int `json:"runs"`
	Jobs int `json:"jobs"`
}

// Tick does one round of Serve, for a host with no resident process: the
// upkeep, the due schedules, the bulk actions that lost their node, up to
// limit jobs, and then the alerts. It waits
// for what it starts. An error in one part does not stop the others,
// but only a round without one calls the heartbeat.
func (r *Runner) Tick(ctx context.Context, limit int) (TickReport, error) {
	upkeepErr := r.Upkeep(ctx)
	runs, runsErr := r.Schedules.Tick(ctx)
	bulkErr := bulk.Of(r).Tick(ctx)
	jobs, jobsErr := r.Jobs.Work(ctx, limit)
	err := errors.Join(upkeepErr, runsErr, bulkErr, jobsErr, r.alerts.Tick(ctx))
	if err == nil {
		// A heartbeat that fails does not fail the round.
		if err := r.alerts.Beat(ctx); err != nil {
			r.node.Log.Error("the outside heartbeat failed", "error", err)
		}
	}
	return TickReport{Runs: runs, Jobs: jobs}, err
}
