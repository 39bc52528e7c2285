package runner

import (
	"context"
	"errors"
	"time"

	"github.com/belfry-cron/belfry/internal/bulk"
)

// TickReport counts what a tick started.
type TickReport struct {
	Runs int `json:"runs"`
	Jobs int `json:"jobs"`
}

// Tick does one round of Serve, for a host with no resident process: the
// upkeep, the stored triggers, the due schedules, the bulk actions that lost their node, up to
// limit jobs, the retries that a stopped node left, and then the alerts. It
// waits for what it starts. An error in one part does not stop the others, but
// only a round without one calls the heartbeat.
func (r *Runner) Tick(ctx context.Context, limit int) (TickReport, error) {
	upkeepErr := errors.Join(r.publisher.Keep(ctx), r.Upkeep(ctx))
	stored, storedErr := r.runRequests(ctx)
	runs, runsErr := r.Schedules.Tick(ctx)
	bulkErr := bulk.Of(r).Tick(ctx)
	jobs, jobsErr := r.Jobs.Work(ctx, limit)
	retries, retriesErr := r.runRetries(ctx)
	workErr := errors.Join(storedErr, runsErr, bulkErr, jobsErr, retriesErr)
	err := errors.Join(upkeepErr, workErr, r.pools.Report(ctx), r.node.Watch(ctx), r.alerts.Tick(ctx))
	if err == nil {
		// A heartbeat that fails does not fail the round.
		if err := r.alerts.Beat(ctx); err != nil {
			r.node.Log.Error("the outside heartbeat failed", "error", err)
		}
	}
	return TickReport{Runs: stored + runs + retries, Jobs: jobs}, err
}

// tickLockWait is how long a tick waits for the locks of retries. A later tick takes those that are still held.
const tickLockWait = 2 * time.Second

// runRetries runs the retries that a stopped node has left, and counts those that started.
func (r *Runner) runRetries(ctx context.Context) (started int, err error) {
	tickets, err := r.Tasks.ResumeRetries(ctx)
	for _, ticket := range tickets {
		waiting, cancel := context.WithTimeout(ctx, tickLockWait)
		_, startErr := ticket.Started(waiting)
		cancel()
		if errors.Is(startErr, context.DeadlineExceeded) {
			continue
		}
		if _, runErr := ticket.Wait(ctx); runErr != nil {
			err = errors.Join(err, runErr)
		} else {
			started++
		}
	}
	return started, err
}
