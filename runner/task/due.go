package task

import (
	"context"
	"fmt"
	"math"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/runner/lock"
)

// StartDue is Start for package schedule. A request that has to wait for its
// lock records nothing, and its ticket gives the *lock.HeldError.
func (s *Set) StartDue(ctx context.Context, req Request, due node.Due) (*Ticket, error) {
	return s.start(ctx, &execution{req: req, due: &due})
}

// CheckDefaults says why the task cannot run with nobody there to give it params.
func (t Task) CheckDefaults() error {
	for name, param := range t.Params {
		if param.check(name, param.Default) != nil {
			return fmt.Errorf("the param %s needs a default, since a schedule gives it no value", name)
		}
	}
	return nil
}

// attempt counts a schedule's retries too.
func (e *execution) attempt() int {
	if e.due == nil {
		return 1
	}
	return 1 + e.due.Retries
}

// giveWay answers a request whose lock is held.
func (e *execution) giveWay(ctx context.Context, held *lock.HeldError) (Run, error) {
	if e.due != nil {
		if e.due.RetryOf != 0 || !held.Live || held.Task != e.task.Name {
			return Run{}, held
		}
		started, err := e.hasStarted(ctx, held)
		if err != nil {
			return Run{}, e.refuse(err)
		}
		// A holder with no run yet may be another node that is about to fire this very due time.
		if !started {
			return Run{}, held
		}
	}
	return e.skip(ctx, AlreadyRunning, held.Error())
}

// hasStarted reports whether the holder of the task's lock is in the middle of a run.
func (e *execution) hasStarted(ctx context.Context, held *lock.HeldError) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	runs, err := e.set.node.DB.ListRunsByTaskAndStatus(ctx, db.ListRunsByTaskAndStatusParams{
		Task: e.task.Name, Status: string(Running), ID: math.MaxInt64, Limit: 1,
	})
	return len(runs) == 1 && runs[0].NodeName == held.Node && !runs[0].StartedAt.Before(held.Since), err
}

// advance moves on the schedule that asked for this run, if one did.
func (e *execution) advance(ctx context.Context, tx *db.Tx, runID int64) error {
	if e.due == nil {
		return nil
	}
	if !e.begun.IsZero() {
		return e.due.Follow(ctx, tx, runID)
	}
	return e.due.Step(ctx, tx, runID)
}
