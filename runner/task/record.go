package task

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/node"
)

const maxMessage = 500

func (e *execution) newRun(status Status, now time.Time) Run {
	run := Run{
		Task: e.task.Name, Trigger: e.req.Trigger, Who: e.req.Who, Node: e.set.node.Name, Date: e.req.Date,
		Params: e.req.Params, Forced: e.req.Force, StartedAt: now, Status: status, Count: 1, RetryItems: len(e.retry),
	}
	if e.due != nil {
		run.Warning = e.due.Warning
	}
	return run
}

func (e *execution) insertRun(ctx context.Context, tx *db.Tx, run Run) (int64, error) {
	return tx.InsertRun(ctx, db.InsertRunParams{
		Task: run.Task, TriggerKind: string(run.Trigger), Who: run.Who, NodeID: e.nodeID, NodeName: run.Node,
		BusinessDate: run.Date, Params: paramsText(run.Params), Forced: run.Forced, StartedAt: run.StartedAt, EndedAt: run.EndedAt,
		Status: string(run.Status), Reason: run.Reason, Message: run.Message, Warning: run.Warning, RetryItems: int64(run.RetryItems),
	})
}

// recordStart checks the guard and the date, and writes the run for the first
// of the days that are left, all or nothing. If either refuses it returns a
// skipped run that is not yet recorded.
func (e *execution) recordStart(ctx context.Context, left []string) (run Run, err error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	var backfillID int64
	err = e.set.node.DB.Tx(ctx, func(tx *db.Tx) (err error) {
		if err := tx.LockTask(ctx, e.task.Name); err != nil {
			return err
		}
		run = e.newRun(Skipped, tx.Now)
		if run.Message, err = e.checkGuard(ctx, tx); err != nil || run.Message != "" {
			run.Reason = RanRecently
			return err
		}
		if run.Reason, run.Message, err = e.checkDate(ctx, tx); err != nil || run.Reason != "" {
			if run.Reason == AlreadyRan && e.backfill != nil && e.backfill.ID != 0 {
				_, err = e.noteDays(ctx, tx, left[1:], e.backfill.RunID)
			}
			return err
		}
		run.Status = Running
		if err := e.lock.Broken(); err != nil {
			run.Warning = e.set.node.Secrets.Summary("ran unlocked: "+err.Error(), maxMessage)
		}
		if run.ID, err = e.insertRun(ctx, tx, run); err != nil {
			return err
		}
		for _, step := range []node.Step{e.advance, e.takeGuard, e.startDate, e.noteRan} {
			if err := step(ctx, tx, run.ID); err != nil {
				return err
			}
		}
		backfillID, err = e.noteDays(ctx, tx, left, run.ID)
		return err
	})
	if err == nil && run.Status == Running {
		if e.begun = cmp.Or(e.begun, run.StartedAt); e.backfill != nil {
			e.backfill.ID, e.backfill.RunID = backfillID, run.ID
		}
	}
	return run, err
}

// noteRan tells the watch for missed runs that a trigger came through.
func (e *execution) noteRan(ctx context.Context, tx *db.Tx, _ int64) error {
	if e.retry != nil {
		return nil
	}
	return tx.NoteTaskRan(ctx, db.NoteTaskRanParams{Name: e.task.Name, LastRunAt: tx.Now})
}

// skip records a skip, in the row of the one before if that was like it. The
// answer is the same when it cannot be recorded, only without an id. A
// schedule gets an error instead, since it is then still due.
func (e *execution) skip(ctx context.Context, reason, message string) (Run, error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	run := e.newRun(Skipped, e.set.node.DB.Now())
	run.EndedAt, run.Reason, run.Message = new(run.StartedAt), reason, e.set.node.Secrets.Summary(message, maxMessage)
	err := e.set.node.DB.Tx(ctx, func(tx *db.Tx) error {
		if err := tx.LockTask(ctx, run.Task); err != nil {
			return err
		}
		last, err := tx.ListRunsByTask(ctx, db.ListRunsByTaskParams{Task: run.Task, ID: math.MaxInt64, Limit: 1})
		if err != nil {
			return err
		}
		if len(last) == 1 && isLike(runOf(last[0]), run) {
			run.ID, run.Count = last[0].ID, int(last[0].Streak)+1
			err = tx.ExtendSkipStreak(ctx, db.ExtendSkipStreakParams{ID: run.ID, EndedAt: run.EndedAt, Message: run.Message})
		} else {
			run.ID, err = e.insertRun(ctx, tx, run)
		}
		if err == nil {
			err = countRun(ctx, tx, run)
		}
		if err == nil && reason != AlreadyRunning && reason != LockError {
			err = e.noteRan(ctx, tx, run.ID)
		}
		if err != nil {
			return err
		}
		return e.advance(ctx, tx, run.ID)
	})
	if err != nil && e.due != nil {
		return Run{}, fmt.Errorf("record the skip: %w", err)
	}
	if err != nil {
		run.ID = 0
		e.log.Error("a skip was not recorded", "reason", reason, "error", err)
	}
	e.log.Info("run skipped", "run_id", run.ID, "trigger", run.Trigger, "reason", reason)
	return run, nil
}

func isLike(a, b Run) bool {
	return a.Status == b.Status && a.Reason == b.Reason && a.Trigger == b.Trigger && a.Date == b.Date
}

// recordEnd writes a run's outcome unless it already has one, and returns the
// run as it is stored. It is safe to repeat.
func (s *Set) recordEnd(ctx context.Context, run Run) (stored Run, err error) {
	err = s.node.DB.Tx(ctx, func(tx *db.Tx) error {
		if err := tx.LockTask(ctx, run.Task); err != nil {
			return err
		}
		ours, err := tx.EndRun(ctx, db.EndRunParams{
			ID: run.ID, EndedAt: run.EndedAt, Status: string(run.Status), Reason: run.Reason, Message: run.Message,
			Code: run.Code, Result: append([]byte{}, run.Result...), Warning: run.Warning,
			FailedItems: int64(run.FailedItems), Unfinished: run.Unfinished,
		})
		if err != nil {
			return err
		}
		if ours == 0 {
			row, err := tx.GetRun(ctx, run.ID)
			stored = runOf(row)
			return err
		}
		stored = run
		if run.Status != OK {
			err = tx.DeleteGuardOfRun(ctx, db.DeleteGuardOfRunParams{Task: run.Task, RunID: run.ID})
		}
		if err == nil {
			err = endDate(ctx, tx, run)
		}
		if err == nil {
			err = countRun(ctx, tx, run)
		}
		if err != nil {
			return err
		}
		return s.noteStreak(ctx, tx, run)
	})
	return stored, err
}
