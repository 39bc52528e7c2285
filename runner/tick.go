package runner

import (
	"context"
	"errors"
)

// TickReport counts what a tick started.
type TickReport struct {
	Runs int `json:"runs"`
	Jobs int `json:"jobs"`
}

// Tick does one round of Serve, for a host with no resident process: the
// upkeep, the due schedules, and then up to limit jobs. It waits for what it
// starts. An error in one part does not keep the others from their turn.
func (r *Runner) Tick(ctx context.Context, limit int) (TickReport, error) {
	upkeepErr := r.Upkeep(ctx)
	runs, runsErr := r.Schedules.Tick(ctx)
	jobs, jobsErr := r.Jobs.Work(ctx, limit)
	return TickReport{Runs: runs, Jobs: jobs}, errors.Join(upkeepErr, runsErr, jobsErr)
}
