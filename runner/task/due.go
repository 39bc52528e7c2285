package task

import (
	"context"
	"fmt"
	"math"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/internal/worktime"
	"github.com/belfry-cron/belfry/runner/lock"
)

// StartDue is Start for package schedule. A request that has to wait, as for
// its lock, records nothing, and its ticket gives an error.
//
// Deprecated: It is wiring, not API. Use [Set.Start], or define a schedule.
func (s *Set) StartDue(ctx context.Context, req Request, due node.Due) (*Ticket, error) {
	return s.start(ctx, req, origin{due: &due})
}

// CheckDefaults says why the task cannot run with nobody there to give it params.
func (t Task) CheckDefaults() error {
	for name, param := range t.Params {
		if param.check(name, param.Default) != nil {
			return fmt.Errorf("the param %s needs a default, since a schedule or a chain gives it no value", name)
		}
	}
	return nil
}

// waitsFor reports whether a schedule stays due while the lock is held. It does,
// unless the holder is an earlier run of the same task. A chain always does.
// A stored request that waits gets errLockBusy.
func (e *execution) waitsFor(ctx context.Context, held *lock.HeldError) (bool, error) {
	heldByTask := held.Live && held.Task == e.task.Name
	switch {
	case e.isMadeUp():
		return false, errLockBusy
	case e.due == nil && (e.stored == nil || !heldByTask):
		return false, nil
	case e.isChained() || e.retriedRun() != 0 || !heldByTask:
		return true, nil
	}
	ctx, cancel := worktime.WithTimeout(ctx, stepTimeout)
	defer cancel()
	runs, err := e.set.node.DB.ListRunsByTaskAndStatus(ctx, db.ListRunsByTaskAndStatusParams{
		Task: e.task.Name, Status: string(Running), ID: math.MaxInt64, Limit: 1,
	})
	// A holder with no run yet may be another node that is about to fire this same due time or request.
	holderHasRun := len(runs) == 1 && runs[0].NodeName == held.Node && !runs[0].StartedAt.Before(held.Since)
	if err == nil && !holderHasRun && e.stored != nil {
		return false, errLockBusy
	}
	return !holderHasRun, err
}

// advanceSchedule moves on the schedule that asked for this run, if one did.
func (next nextRun) advanceSchedule(ctx context.Context, tx *db.Tx, runID int64) error {
	switch {
	case next.due == nil:
		return nil
	case next.firstStart.IsZero():
		return next.due.Step(ctx, tx, runID)
	}
	return next.due.Follow(ctx, tx, runID)
}
