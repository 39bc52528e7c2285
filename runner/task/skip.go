package task

import (
	"context"
	"fmt"
	"maps"
	"math"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/internal/worktime"
)

// skip answers a request that was refused. A skip that cannot be recorded gives
// the same answer without an id, unless more depends on the record: a schedule,
// a stored request and a trigger that is to be made up get an error.
func (e *execution) skip(ctx context.Context, next nextRun, refusal verdict) (Run, error) {
	if refusal.staysDue && (e.due != nil || e.isMadeUp()) && next.firstStart.IsZero() {
		return Run{}, fmt.Errorf("%w: %s", node.ErrStaysDue, refusal.message)
	}
	ctx, cancel := worktime.WithTimeout(ctx, stepTimeout)
	defer cancel()
	next.now = e.set.node.DB.Now()
	run := e.newRun(next, refusal)
	run.EndedAt = new(run.StartedAt)
	makesUp := refusal.makeUp && next.canBeStored()
	err := e.set.node.DB.Tx(ctx, func(tx *db.Tx) error {
		if err := e.saveSkip(ctx, tx, &run); err != nil {
			return err
		}
		if err := e.takeRequest(ctx, tx, next, run); err != nil {
			return err
		}
		if makesUp {
			if err := next.makeUp(ctx, tx); err != nil {
				return err
			}
		}
		if refusal.record != nil {
			if err := refusal.record(ctx, tx, run.ID); err != nil {
				return err
			}
		}
		return next.advanceSchedule(ctx, tx, run.ID)
	})
	if err != nil && (e.due != nil || e.stored != nil) {
		return Run{}, fmt.Errorf("record the skip: %w", err)
	}
	if err != nil && makesUp {
		return Run{}, e.unavailable(fmt.Errorf("store the trigger: %w", err))
	}
	if err != nil {
		run.ID = 0
		e.log.Error("a skip was not recorded", "reason", run.Reason, "error", err)
	}
	e.log.Info("run skipped", "run_id", run.ID, "trigger", run.Trigger, "reason", run.Reason)
	return run, nil
}

// saveSkip gives the skip a row, or counts it in the task's latest row if that is the same skip.
func (e *execution) saveSkip(ctx context.Context, tx *db.Tx, run *Run) error {
	if err := tx.LockTask(ctx, run.Task); err != nil {
		return err
	}
	last, err := tx.ListRunsByTask(ctx, db.ListRunsByTaskParams{Task: run.Task, ID: math.MaxInt64, Limit: 1})
	if err != nil {
		return err
	}
	if len(last) == 1 && isSameSkip(runOf(last[0]), *run) {
		run.ID = last[0].ID
		run.Count = int(last[0].Streak) + 1
		err = tx.ExtendSkipStreak(ctx, db.ExtendSkipStreakParams{ID: run.ID, EndedAt: run.EndedAt, Message: run.Message})
	} else {
		run.ID, err = e.insertRun(ctx, tx, *run)
	}
	if err != nil {
		return err
	}
	return countRun(ctx, tx, *run)
}

func isSameSkip(a, b Run) bool {
	sameRequest := a.Trigger == b.Trigger && a.Who == b.Who && a.Date == b.Date && a.Forced == b.Forced
	sameOutcome := a.Status == b.Status && a.Reason == b.Reason && a.Warning == b.Warning
	return sameRequest && sameOutcome && maps.Equal(a.Params, b.Params)
}
