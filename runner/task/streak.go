package task

import (
	"cmp"
	"context"
	"fmt"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/bell"
)

// noteStreak counts a run that has just ended, and rings once when its task
// starts to fail and once when it works again.
func (s *Set) noteStreak(ctx context.Context, tx *db.Tx, run Run) error {
	// Only a person's cancel is no news to anybody.
	failed := run.Status == Failed || run.Status == Cancelled && run.Code != action.CodeCancelled
	if !failed && run.Status != OK {
		return nil
	}
	row, err := tx.GetTask(ctx, run.Task)
	if err != nil {
		return err
	}
	ring := db.InsertNotificationParams{Subject: run.Task, Path: fmt.Sprintf("/runs/%d", run.ID), CreatedAt: tx.Now}
	t, _ := s.Get(run.Task)
	if failed {
		if row.Failures++; row.Failures >= int64(max(t.AlertAfter, 1)) && row.Alerted != string(bell.TaskFailed) {
			ring.Kind, ring.Message = string(bell.TaskFailed), failedText(t, run, row.Failures)
			row.Alerted = ring.Kind
		}
	} else {
		if row.Alerted != "" {
			ring.Kind, ring.Message = string(bell.TaskRecovered), recoveredText(run, row)
		}
		row.Failures, row.Alerted, row.LastOkAt = 0, "", run.EndedAt
	}
	err = tx.SaveTaskStreak(ctx, db.SaveTaskStreakParams{Name: row.Name, Failures: row.Failures, Alerted: row.Alerted, LastOkAt: row.LastOkAt})
	if err != nil || ring.Kind == "" {
		return err
	}
	return tx.InsertNotification(ctx, ring)
}

func failedText(t Task, run Run, failures int64) string {
	text := run.Task + " failed"
	if failures > 1 {
		text += fmt.Sprintf(" %d times in a row", failures)
	}
	if t.IsDated() || run.Trigger == Backfill {
		text += " for " + run.Date
	}
	return text + ": " + cmp.Or(run.Message, run.Code)
}

func recoveredText(run Run, row db.BelfryTask) string {
	switch {
	case row.Alerted == string(bell.TaskMissed):
		return run.Task + " has run again after it was missed."
	case row.Failures == 1:
		return run.Task + " works again after 1 failed run."
	}
	return fmt.Sprintf("%s works again after %d failed runs.", run.Task, row.Failures)
}
