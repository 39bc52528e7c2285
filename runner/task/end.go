package task

import (
	"context"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/node"
)

// An endStep is something that follows from a run's end. The task's row is locked.
type endStep func(ctx context.Context, tx *db.Tx, run Run) error

// afterEnd runs in the transaction that ends a run, on whichever node ends it. An error undoes the end.
func afterEnd(ctx context.Context, tx *db.Tx, run Run) error {
	row, err := tx.GetTaskAtEnd(ctx, run.Task)
	if err != nil {
		return err
	}
	steps := []endStep{returnGuard, endDate, endRetry, countRun, noteLongRun, noteStreak(row.BelfryTask), retryInChain}
	if row.Followed {
		steps = append(steps, passOn(run.Task))
	}
	// While a rename waits for this run, its followers may know only the new name.
	if renamedTo := row.BelfryTask.RenamedTo; renamedTo != "" {
		steps = append(steps, passOn(renamedTo))
	}
	for _, step := range steps {
		if err := step(ctx, tx, run); err != nil {
			return err
		}
	}
	return nil
}

// recordEnd writes a run's outcome unless it already has one, and returns the
// run as it is stored. It is safe to repeat. The steps are what only the node that ran it knows to do.
func (s *Set) recordEnd(ctx context.Context, run Run, steps ...node.Step) (stored Run, err error) {
	cpuMicros, maxRSS := run.usageColumns()
	err = s.node.DB.Tx(ctx, func(tx *db.Tx) error {
		if err := tx.LockTask(ctx, run.Task); err != nil {
			return err
		}
		ended, err := tx.EndRun(ctx, db.EndRunParams{
			ID: run.ID, EndedAt: run.EndedAt, Status: string(run.Status), Reason: run.Reason, Message: run.Message,
			Code: run.Code, Result: append([]byte{}, run.Result...), Warning: run.Warning,
			FailedItems: int64(run.FailedItems), Unfinished: run.Unfinished, RetryAt: run.RetryAt,
			CpuMicros: cpuMicros, MaxRssBytes: maxRSS,
		})
		if err != nil {
			return err
		}
		if ended == 0 {
			row, err := tx.GetRun(ctx, run.ID)
			stored = runOf(row)
			return err
		}
		stored = run
		for _, step := range steps {
			if err := step(ctx, tx, run.ID); err != nil {
				return err
			}
		}
		return afterEnd(ctx, tx, run)
	})
	return stored, err
}
