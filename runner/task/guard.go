package task

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/node"
)

// ErrGuardChanged refuses to reset a guard that has ended, or that another run has taken, since it was listed.
var ErrGuardChanged = errors.New("that guard has ended or been taken by another run since, so nothing was changed")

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
	t, err := s.Find(ctx, name)
	if err != nil {
		return err
	}
	if err := s.node.DB.DeleteGuard(ctx, t.Name); err != nil {
		return fmt.Errorf("reset the guard of %s: %w", name, err)
	}
	return nil
}

// ResetGuardSince is ResetGuard only for the Guard that has this Since. The zero time means any.
func (s *Set) ResetGuardSince(ctx context.Context, name string, since time.Time) error {
	if since.IsZero() {
		return s.ResetGuard(ctx, name)
	}
	t, err := s.Find(ctx, name)
	if err != nil {
		return err
	}
	found, err := s.node.DB.DeleteGuardSince(ctx, db.DeleteGuardSinceParams{Task: t.Name, StartedAt: since.UTC()})
	if err != nil {
		return fmt.Errorf("reset the guard of %s: %w", name, err)
	}
	if found == 0 {
		return ErrGuardChanged
	}
	return nil
}

// guardEnd lets a guard that was shortened since it was taken end sooner.
func (t Task) guardEnd(row db.BelfryGuard) time.Time {
	return row.StartedAt.Add(min(t.AtMostOncePer, row.ExpiresAt.Sub(row.StartedAt)))
}

// takeGuard returns the step that gives the guard to a run, counted from since.
func (p plan) takeGuard(since time.Time) node.Step {
	return func(ctx context.Context, tx *db.Tx, runID int64) error {
		until := since.Add(p.task.AtMostOncePer)
		return tx.SaveGuard(ctx, db.SaveGuardParams{Task: p.task.Name, RunID: runID, StartedAt: since, ExpiresAt: until})
	}
}

// returnGuard frees the guard of a run that did not end ok.
func returnGuard(ctx context.Context, tx *db.Tx, run Run) error {
	if run.Status == OK {
		return nil
	}
	return tx.DeleteGuardOfRun(ctx, db.DeleteGuardOfRunParams{Task: run.Task, RunID: run.ID})
}
