package rename

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/belfry-cron/belfry/db"
)

// A task is renamed in three steps, and any node takes the next one after a crash:
//
//	BeginTask   the old name starts no further run
//	FinishTask  once no run is going, one transaction carries over all that decides a run
//	MoveRuns    the older history follows in batches

const runBatch = 1000

// BeginTask does nothing if the old name is unknown or has been renamed. The new name has a row.
func BeginTask(ctx context.Context, database *db.DB, p Pair) error {
	return database.Tx(ctx, func(tx *db.Tx) error {
		old, current, err := lockTasks(ctx, tx, p)
		if err != nil || old.RenamedTo != "" {
			return ignoreNoRows(err)
		}
		switch {
		case current.RenamedTo == "":
		case current.RenamedTo != p.Old:
			// Another node has just renamed the new name too.
			return nil
		case current.CarriedOver:
			err = clearTask(ctx, tx, p.New, "")
		default:
			err = tx.SetTaskRenamedTo(ctx, db.SetTaskRenamedToParams{Name: p.New})
		}
		if err != nil {
			return err
		}
		return tx.SetTaskRenamedTo(ctx, db.SetTaskRenamedToParams{Name: p.Old, RenamedTo: p.New})
	})
}

// FinishTask returns the id of the run that it has to wait for, or else 0.
func FinishTask(ctx context.Context, database *db.DB, p Pair) (waitsFor int64, err error) {
	err = database.Tx(ctx, func(tx *db.Tx) error {
		waitsFor = 0
		old, _, err := lockTasks(ctx, tx, p)
		if err != nil || old.RenamedTo != p.New || old.CarriedOver {
			return ignoreNoRows(err)
		}
		for _, name := range []string{p.Old, p.New} {
			running, err := tx.ListRunsByTaskAndStatus(ctx, db.ListRunsByTaskAndStatusParams{
				Task: name, Status: "running", ID: math.MaxInt64, Limit: 1,
			})
			if err != nil {
				return err
			}
			if len(running) > 0 {
				waitsFor = running[0].ID
				return nil
			}
			if err := tx.LockQueue(ctx, name); err != nil {
				return err
			}
		}
		return carryAll(ctx, tx, taskColumns, p)
	})
	if err != nil {
		return 0, fmt.Errorf("rename task %s to %s: %w", p.Old, p.New, err)
	}
	return waitsFor, nil
}

// MoveRuns moves a batch of the history that a finished rename has left, and reports whether there may be more.
func MoveRuns(ctx context.Context, database *db.DB, p Pair) (more bool, err error) {
	left, err := database.ListEndedRunIDsOfTask(ctx, db.ListEndedRunIDsOfTaskParams{Task: p.Old, Limit: runBatch})
	if err != nil || len(left) == 0 {
		return false, err
	}
	err = database.Tx(ctx, func(tx *db.Tx) error {
		old, err := tx.LockAndGetTask(ctx, p.Old)
		more = err == nil && old.RenamedTo == p.New && old.CarriedOver
		if !more {
			return ignoreNoRows(err)
		}
		return moveLatestRuns(ctx, tx, p)
	})
	return more && len(left) == runBatch, err
}

func moveLatestRuns(ctx context.Context, tx *db.Tx, p Pair) error {
	ids, err := tx.ListEndedRunIDsOfTask(ctx, db.ListEndedRunIDsOfTaskParams{Task: p.Old, Limit: runBatch})
	if err != nil || len(ids) == 0 {
		return err
	}
	return tx.SetTaskOfRuns(ctx, db.SetTaskOfRunsParams{Task: p.New, Ids: ids})
}

// ReuseTask gives an old name to a new task, if its rename has finished.
func ReuseTask(ctx context.Context, database *db.DB, name string) error {
	return database.Tx(ctx, func(tx *db.Tx) error {
		row, err := tx.LockAndGetTask(ctx, name)
		if err != nil || !row.CarriedOver {
			return ignoreNoRows(err)
		}
		return clearTask(ctx, tx, name, "")
	})
}

// clearTask empties a task's row. With renamedTo, that is what a rename leaves of it.
func clearTask(ctx context.Context, tx *db.Tx, name, renamedTo string) error {
	renamed := renamedTo != ""
	return tx.ClearTask(ctx, db.ClearTaskParams{
		Name: name, RenamedTo: renamedTo, CarriedOver: renamed, Paused: renamed,
		FirstSeenAt: tx.Now, WatchedSince: tx.Now, LastRunAt: time.Unix(0, 0).UTC(),
	})
}

// lockTasks returns sql.ErrNoRows if either name has no row.
func lockTasks(ctx context.Context, tx *db.Tx, p Pair) (old, current db.BelfryTask, err error) {
	if old, err = tx.LockAndGetTask(ctx, p.Old); err != nil {
		return old, current, err
	}
	current, err = tx.LockAndGetTask(ctx, p.New)
	return old, current, err
}
