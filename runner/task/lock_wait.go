package task

import (
	"context"
	"math"
	"time"

	"github.com/belfry-cron/belfry/db"
)

const (
	// shortestWait is the least delay that counts as a wait. A schedule is looked at once a second.
	shortestWait = 2 * time.Second
	// longestHandover is how soon a run that waits starts once its lock is free, with a tick every five minutes.
	longestHandover = 6 * time.Minute
	// holdersRead is how many of each task's latest runs may have held the lock.
	holdersRead = 30
)

// wantedAt is when the plan would have started if nothing had been in its way.
func (p plan) wantedAt() time.Time {
	switch {
	case p.due != nil && !p.due.At.IsZero():
		return p.due.At
	case p.stored != nil:
		return p.stored.AskedAt
	}
	return p.madeAt
}

// recordLockWait notes on a run that starts late since when its lock was held, and by which run.
// It goes by the history, so the wait is known also if another process saw it begin.
func (e *execution) recordLockWait(ctx context.Context, tx *db.Tx, next nextRun, run *Run) error {
	wanted := e.wantedAt()
	if !next.firstStart.IsZero() || run.StartedAt.Sub(wanted) < shortestWait {
		return nil
	}
	since := run.StartedAt
	var holder int64
	for _, name := range e.possibleHolders() {
		rows, err := tx.ListRunsByTask(ctx, db.ListRunsByTaskParams{Task: name, ID: math.MaxInt64, Limit: holdersRead})
		if err != nil {
			return err
		}
		for _, row := range rows {
			if Status(row.Status) == Skipped || row.EndedAt == nil || !row.EndedAt.After(wanted) {
				continue
			}
			if run.StartedAt.Sub(*row.EndedAt) <= longestHandover {
				holder = max(holder, row.ID)
			}
			if row.StartedAt.Before(since) {
				since = row.StartedAt
			}
		}
	}
	// The application's hold on an app_lock leaves no run.
	heldByApp := holder == 0 && e.task.AppLock != nil && e.due != nil && e.due.WasRefused
	if holder == 0 && !heldByApp {
		return nil
	}
	if heldByApp || since.Before(wanted) {
		since = wanted
	}
	if run.StartedAt.Sub(since) < shortestWait {
		return nil
	}
	run.WaitedSince = &since
	run.WaitedFor = holder
	return tx.SetRunWait(ctx, db.SetRunWaitParams{ID: run.ID, WaitedSince: run.WaitedSince, WaitedFor: holder})
}

// possibleHolders are the tasks with the same lock. A plain due time does not wait for its own task: it is skipped.
func (e *execution) possibleHolders() (names []string) {
	waitsForOwn := e.due == nil || e.isChained() || e.retriedRun() != 0
	for _, t := range e.set.All() {
		if t.LockName() == e.task.LockName() && (t.Name != e.task.Name || waitsForOwn) {
			names = append(names, t.Name)
		}
	}
	return names
}
