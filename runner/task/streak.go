package task

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/event"
	"github.com/belfry-cron/belfry/runner/action"
)

// noteStreak counts a run that has just ended, and notifies once when its task
// starts to fail and once when it works again.
func noteStreak(row db.BelfryTask) endStep {
	return func(ctx context.Context, tx *db.Tx, run Run) error {
		switch {
		case run.Reason == ServiceDown:
			// The service has rung for a probe that failed.
		case run.Status == OK:
			return endStreak(ctx, tx, run, row)
		case run.Status == Failed, run.Status == Cancelled && run.Code != action.CodeCancelled:
			// A run that Belfry cancelled counts as failed. One that a person cancelled does not.
			return extendStreak(ctx, tx, run, row)
		}
		return nil
	}
}

func extendStreak(ctx context.Context, tx *db.Tx, run Run, row db.BelfryTask) error {
	settings, err := settingsOf(ctx, tx, run)
	if err != nil {
		return err
	}
	streak := db.SaveTaskStreakParams{Name: row.Name, Failures: row.Failures + 1, Alerted: row.Alerted, LastOkAt: row.LastOkAt}
	if streak.Failures < settings.AlertAfter || row.Alerted == string(event.KindTaskFailed) {
		return tx.SaveTaskStreak(ctx, streak)
	}
	streak.Alerted = string(event.KindTaskFailed)
	if err := tx.SaveTaskStreak(ctx, streak); err != nil {
		return err
	}
	failed := event.TaskFailed{Task: run.Task, RunID: run.ID, Failures: streak.Failures, Error: cmp.Or(run.Message, run.Code)}
	if settings.Dated {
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
	notDone, err := datesLeftFailed(ctx, tx, run, row)
	if err != nil {
		return err
	}
	return event.Write(ctx, tx, event.TaskRecovered{
		Task:      run.Task,
		RunID:     run.ID,
		WasMissed: row.Alerted == string(event.KindTaskMissed),
		Failures:  row.Failures,
		Date:      run.Date,
		NotDone:   notDone,
	})
}

// datesLeftFailed returns the dates of the streak that are still not done when run ends it.
func datesLeftFailed(ctx context.Context, tx *db.Tx, run Run, row db.BelfryTask) ([]string, error) {
	settings, err := settingsOf(ctx, tx, run)
	if err != nil || !settings.Dated {
		return nil, err
	}
	since := cmp.Or(row.LastOkAt, new(time.Unix(0, 0).UTC()))
	return tx.ListFailedDatesSince(ctx, db.ListFailedDatesSinceParams{Task: run.Task, StartedAt: *since})
}

// saveSettings stores what noteStreak needs of the task, since the node that ends the run may have other settings or none.
func (p plan) saveSettings(ctx context.Context, tx *db.Tx, runID int64) error {
	dated := p.task.IsDated() || p.req.Trigger == Backfill
	if p.task.AlertAfter <= 1 && !dated {
		return nil
	}
	return tx.InsertRunSettings(ctx, db.InsertRunSettingsParams{
		RunID: runID, AlertAfter: int64(p.task.AlertAfter), Dated: dated,
	})
}

func settingsOf(ctx context.Context, tx *db.Tx, run Run) (db.BelfryRunSetting, error) {
	settings, err := tx.GetRunSettings(ctx, run.ID)
	if errors.Is(err, sql.ErrNoRows) {
		return db.BelfryRunSetting{}, nil
	}
	return settings, err
}
