package task

import (
	"cmp"
	"context"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/event"
	"github.com/belfry-cron/belfry/runner/action"
)

// noteStreak counts a run that has just ended, and notifies once when its task
// starts to fail and once when it works again.
func (s *Set) noteStreak(ctx context.Context, tx *db.Tx, run Run) error {
	// A run that Belfry cancelled counts as failed. One that a person cancelled does not.
	failed := run.Status == Failed || run.Status == Cancelled && run.Code != action.CodeCancelled
	if !failed && run.Status != OK {
		return nil
	}
	row, err := tx.GetTask(ctx, run.Task)
	if err != nil {
		return err
	}
	t, _ := s.Get(run.Task)
	if failed {
		return extendStreak(ctx, tx, t, run, row)
	}
	return endStreak(ctx, tx, run, row)
}

func extendStreak(ctx context.Context, tx *db.Tx, t Task, run Run, row db.BelfryTask) error {
	streak := db.SaveTaskStreakParams{Name: row.Name, Failures: row.Failures + 1, Alerted: row.Alerted, LastOkAt: row.LastOkAt}
	if streak.Failures < int64(t.AlertAfter) || row.Alerted == string(event.KindTaskFailed) {
		return tx.SaveTaskStreak(ctx, streak)
	}
	streak.Alerted = string(event.KindTaskFailed)
	if err := tx.SaveTaskStreak(ctx, streak); err != nil {
		return err
	}
	failed := event.TaskFailed{Task: run.Task, RunID: run.ID, Failures: streak.Failures, Error: cmp.Or(run.Message, run.Code)}
	if t.IsDated() || run.Trigger == Backfill {
		failed.Date = run.Date
	}
	return event.Write(ctx, tx, failed)
}

func endStreak(ctx context.Context, tx *db.Tx, run Run, row db.BelfryTask) error {
	if err := tx.SaveTaskStreak(ctx, db.SaveTaskStreakParams{Name: row.Name, LastOkAt: run.EndedAt}); err != nil {
		return err
	}
	if row.Alerted == "" {
		return nil
	}
	return event.Write(ctx, tx, event.TaskRecovered{
		Task:      run.Task,
		RunID:     run.ID,
		WasMissed: row.Alerted == string(event.KindTaskMissed),
		Failures:  row.Failures,
	})
}
