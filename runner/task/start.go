package task

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/internal/worktime"
)

const maxMessage = 500

// recordStart asks the gates and writes the start of the next day's run, all or
// nothing. After a refusal the run is a skip that is not recorded.
func (e *execution) recordStart(ctx context.Context, next nextRun, days *dayList) (run Run, refusal verdict, err error) {
	ctx, cancel := worktime.WithTimeout(ctx, stepTimeout)
	defer cancel()
	var backfillID int64
	err = e.set.node.DB.Tx(ctx, func(tx *db.Tx) (err error) {
		next.taskRow, err = tx.LockAndGetTask(ctx, e.task.Name)
		if err != nil && !errors.Is(err, sql.ErrNoRows) {
			return err
		}
		next.queries = tx.Queries
		next.holds = e.set.node.Hold
		next.now = tx.Now
		if err := next.checkNotStopped(ctx); err != nil {
			return err
		}
		var records []node.Step
		refusal, records, err = askGates(ctx, gatesAtStart, next)
		if err != nil {
			return err
		}
		run = e.newRun(next, refusal)
		if refusal.dayOnly {
			return days.savePassedOver(ctx, tx)
		}
		if refusal.refuses() {
			return nil
		}
		run.Warning = cmp.Or(e.startWarning(next), run.Warning)
		run.ID, err = e.insertRun(ctx, tx, run)
		if err != nil {
			return err
		}
		if err := e.recordLockWait(ctx, tx, next, &run); err != nil {
			return err
		}
		if err := e.takeRequest(ctx, tx, next, run); err != nil {
			return err
		}
		for _, step := range slices.Concat([]node.Step{next.advanceSchedule, next.noteTrigger, next.saveSettings}, records) {
			if err := step(ctx, tx, run.ID); err != nil {
				return err
			}
		}
		backfillID, err = days.saveStart(ctx, tx, run.ID)
		return err
	})
	if err == nil && !refusal.refuses() {
		days.noteStart(run, backfillID)
	}
	return run, refusal, err
}

func (e *execution) startWarning(next nextRun) string {
	if err := e.lock.Broken(); err != nil {
		return e.set.node.Secrets.Summary("ran unlocked: "+err.Error(), maxMessage)
	}
	ahead := next.date > e.task.today(next.now)
	if ahead && e.task.OncePerDate != "" && e.due == nil && !e.retriesItems() {
		return next.date + " has not come yet, and once_per_date may skip its own run when it does"
	}
	return ""
}

// newRun returns a running run, or a skip if v refuses.
func (e *execution) newRun(next nextRun, v verdict) Run {
	run := Run{
		Task: e.task.Name, Trigger: e.req.Trigger, Who: e.req.Who, Node: e.set.node.Name, Date: next.date,
		Params: e.req.Params, Forced: e.req.Force, StartedAt: next.now, Status: Running, Count: 1, RetryItems: e.retry.items,
	}
	if e.due != nil {
		run.Warning = e.due.Warning
	}
	if v.refuses() {
		run.Status = Skipped
		run.Reason = v.reason
		run.Message = e.set.node.Secrets.Summary(v.message, maxMessage)
	}
	return run
}

func (e *execution) insertRun(ctx context.Context, tx *db.Tx, run Run) (int64, error) {
	return tx.InsertRun(ctx, db.InsertRunParams{
		Task: run.Task, TriggerKind: string(run.Trigger), Who: run.Who, NodeID: e.nodeID, NodeName: run.Node,
		BusinessDate: run.Date, Params: paramsText(run.Params), Forced: run.Forced, RetryItems: int64(run.RetryItems),
		StartedAt: run.StartedAt, EndedAt: run.EndedAt,
		Status: string(run.Status), Reason: run.Reason, Message: run.Message, Warning: run.Warning,
	})
}

// noteTrigger records that the task was triggered on time, so that no run counts as missed.
func (p plan) noteTrigger(ctx context.Context, tx *db.Tx, _ int64) error {
	if p.retriesItems() {
		return nil
	}
	return tx.NoteTaskRan(ctx, db.NoteTaskRanParams{Name: p.task.Name, LastRunAt: tx.Now})
}
