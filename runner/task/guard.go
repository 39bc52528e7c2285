package task

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/belfry-cron/belfry/db"
)

// Guard keeps a task from running again too soon.
type Guard struct {
	Task string
	// RunID is the run that took it.
	RunID int64
	Since time.Time
	Until time.Time
}

// Guards returns the guards that are fresh, by task.
func (s *Set) Guards(ctx context.Context) ([]Guard, error) {
	now := s.node.DB.Now()
	rows, err := s.node.DB.ListGuards(ctx, now)
	if err != nil {
		return nil, fmt.Errorf("list guards: %w", err)
	}
	guards := []Guard{}
	for _, row := range rows {
		g := Guard{Task: row.Task, RunID: row.RunID, Since: row.StartedAt, Until: row.ExpiresAt}
		if t, ok := s.Get(row.Task); ok {
			g.Until = t.guardEnd(row)
		}
		if g.Until.After(now) {
			guards = append(guards, g)
		}
	}
	return guards, nil
}

// ResetGuard lets the task's next trigger through.
func (s *Set) ResetGuard(ctx context.Context, name string) error {
	t, err := s.find(name)
	if err != nil {
		return err
	}
	if err := s.node.DB.DeleteGuard(ctx, t.Name); err != nil {
		return fmt.Errorf("reset the guard of %s: %w", name, err)
	}
	return nil
}

// guardEnd lets a guard that was shortened since it was taken end sooner.
func (t Task) guardEnd(row db.BelfryGuard) time.Time {
	return row.StartedAt.Add(min(t.AtMostOncePer, row.ExpiresAt.Sub(row.StartedAt)))
}

func (e *execution) isGuarded() bool { return e.task.AtMostOncePer > 0 && e.retry == nil }

// checkGuard says why the guard refuses the run, or nothing.
func (e *execution) checkGuard(ctx context.Context, tx *db.Tx) (string, error) {
	if !e.isGuarded() || !e.begun.IsZero() {
		return "", nil
	}
	row, err := tx.GetGuard(ctx, e.task.Name)
	if errors.Is(err, sql.ErrNoRows) {
		return "", nil
	}
	until := e.task.guardEnd(row)
	// A backfill that was stopped between two days still has the guard that it took.
	if err != nil || !until.After(tx.Now) || e.backfill != nil && e.backfill.RunID == row.RunID {
		return "", err
	}
	if e.sparesGuard = e.req.Force; e.sparesGuard {
		return "", nil
	}
	return fmt.Sprintf("run %d took the guard, which holds until %s", row.RunID, until.In(e.task.Location).Format("2006-01-02 15:04 MST")), nil
}

func (e *execution) takeGuard(ctx context.Context, tx *db.Tx, runID int64) error {
	if !e.isGuarded() || e.sparesGuard {
		return nil
	}
	// Each day of a request takes it over, so whichever fails gives it back.
	start := cmp.Or(e.begun, tx.Now)
	return tx.SaveGuard(ctx, db.SaveGuardParams{Task: e.task.Name, RunID: runID, StartedAt: start, ExpiresAt: start.Add(e.task.AtMostOncePer)})
}
