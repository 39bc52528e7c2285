package rename

import (
	"context"
	"database/sql"
	"errors"

	"github.com/belfry-cron/belfry/db"
)

// mergeTask adds the old name's totals and pause to the new name's, and leaves the old row as a pointer to the new.
func mergeTask(ctx context.Context, tx *db.Tx, p Pair) error {
	old, err := tx.GetTask(ctx, p.Old)
	if err != nil {
		return err
	}
	current, err := tx.GetTask(ctx, p.New)
	if err != nil {
		return err
	}
	latest := old
	if current.RunsOk+current.RunsFailed+current.RunsCancelled > 0 && current.LastRunAt.After(old.LastRunAt) {
		latest = current
	}
	merged := db.SaveMergedTaskParams{
		Name:          p.New,
		Paused:        old.Paused || current.Paused,
		FirstSeenAt:   old.FirstSeenAt,
		WatchedSince:  latest.WatchedSince,
		LastRunAt:     latest.LastRunAt,
		LastOkAt:      old.LastOkAt,
		Failures:      latest.Failures,
		Alerted:       latest.Alerted,
		Missed:        latest.Missed,
		RunsOk:        old.RunsOk + current.RunsOk,
		RunsSkipped:   old.RunsSkipped + current.RunsSkipped,
		RunsFailed:    old.RunsFailed + current.RunsFailed,
		RunsCancelled: old.RunsCancelled + current.RunsCancelled,
		RunMicros:     old.RunMicros + current.RunMicros,
		LastMicros:    latest.LastMicros,
	}
	if ok := current.LastOkAt; ok != nil && (old.LastOkAt == nil || ok.After(*old.LastOkAt)) {
		merged.LastOkAt = ok
	}
	if err := tx.SaveMergedTask(ctx, merged); err != nil {
		return err
	}
	return clearTask(ctx, tx, p.Old, p.New)
}

func addUpHours(ctx context.Context, tx *db.Tx, p Pair) error {
	hours, err := tx.ListSharedRunHours(ctx, db.ListSharedRunHoursParams{OldName: p.Old, NewName: p.New})
	if err != nil {
		return err
	}
	for _, h := range hours {
		added := db.AddRunsToHourParams{Hour: h.Hour, Task: p.New, Status: h.Status, More: h.Total}
		if err := tx.AddRunsToHour(ctx, added); err != nil {
			return err
		}
	}
	return nil
}

func keepDatesDone(ctx context.Context, tx *db.Tx, p Pair) error {
	dates, err := tx.ListDatesDoneOnlyBefore(ctx, db.ListDatesDoneOnlyBeforeParams{OldName: p.Old, NewName: p.New})
	if err != nil {
		return err
	}
	for _, date := range dates {
		if err := tx.MarkDateDone(ctx, db.MarkDateDoneParams{Task: p.New, BusinessDate: date}); err != nil {
			return err
		}
	}
	return nil
}

func keepLongerGuard(ctx context.Context, tx *db.Tx, p Pair) error {
	old, err := tx.GetGuard(ctx, p.Old)
	if err != nil {
		return ignoreNoRows(err)
	}
	current, err := tx.GetGuard(ctx, p.New)
	if err != nil || current.ExpiresAt.After(old.ExpiresAt) {
		return ignoreNoRows(err)
	}
	return tx.DeleteGuard(ctx, p.New)
}

// dropRetriesOfTwins takes the old record of an item that is parked under both names out of its retry.
func dropRetriesOfTwins(ctx context.Context, tx *db.Tx, p Pair) error {
	ids, err := tx.ListSharedFailures(ctx, db.ListSharedFailuresParams{OldName: p.Old, NewName: p.New})
	if err != nil {
		return err
	}
	for _, id := range ids {
		if err := tx.DeleteRetryItem(ctx, id); err != nil {
			return err
		}
	}
	return nil
}

// mergeCauses counts the parked items again if both names had some.
func mergeCauses(ctx context.Context, tx *db.Tx, c db.NameColumn, p Pair) error {
	causes, err := tx.CountCausesOfQueue(ctx, p.New)
	if err != nil {
		return err
	}
	if causes == 0 {
		return move(ctx, tx, c, p)
	}
	for _, name := range []string{p.Old, p.New} {
		if err := tx.DeleteRowsOf(ctx, c, name); err != nil {
			return err
		}
	}
	return tx.RecountCausesOfQueue(ctx, p.New)
}

// releaseRetries takes the waiting retries from the nodes that have the old name.
func releaseRetries(ctx context.Context, tx *db.Tx, p Pair) error {
	return tx.ReleaseRetriesOfQueue(ctx, p.Old)
}

// mergeSchedule goes on from the old name's due time, unless the new name has fired since or has other times.
func mergeSchedule(ctx context.Context, tx *db.Tx, c db.NameColumn, p Pair) error {
	old, err := tx.LockSchedule(ctx, db.LockScheduleParams{Kind: c.Kind, Name: p.Old})
	if err != nil {
		return ignoreNoRows(err)
	}
	current, err := tx.LockSchedule(ctx, db.LockScheduleParams{Kind: c.Kind, Name: p.New})
	if errors.Is(err, sql.ErrNoRows) {
		return move(ctx, tx, c, p)
	}
	if err != nil {
		return err
	}
	row := old
	if current.LastAt != nil && (old.LastAt == nil || current.LastAt.After(*old.LastAt)) {
		row = current
	}
	if row.Timing != current.Timing {
		row.Timing = current.Timing
		row.NextAt = current.NextAt
	}
	row.Enabled = old.Enabled && current.Enabled
	if !row.Enabled {
		row.NextAt = nil
	}
	// This raises the version, so a node that is about to fire the row as it was reads it again.
	_, err = tx.SaveSchedule(ctx, db.SaveScheduleParams{
		Kind: c.Kind, Name: p.New, Version: current.Version, Enabled: row.Enabled,
		Timing: row.Timing, Since: row.Since, NextAt: row.NextAt, LastAt: row.LastAt, LastID: row.LastID,
		Missed: row.Missed, WatchedRunID: row.WatchedRunID, Retries: row.Retries,
	})
	if err != nil {
		return err
	}
	return tx.DeleteRowsOf(ctx, c, p.Old)
}

func ignoreNoRows(err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	return err
}
