package task

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/internal/rename"
	"github.com/belfry-cron/belfry/internal/worktime"
)

// Renamed is the reason for skipping a task that has been given another name, on a node that still has the old one.
const Renamed = "renamed"

// Register is Define for a process that may not run the tasks at all. It leaves a rename to the
// task's first run, since that takes the task away from the nodes that have the old name.
//
// Deprecated: This is wiring for the command line. Use [Set.Define].
func (s *Set) Register(ctx context.Context, tasks ...Task) error {
	s.mayBeOutdated.Store(true)
	return s.define(ctx, tasks)
}

// applyRenames carries over what it can now. The upkeep finishes a rename that has to wait for a run.
func (s *Set) applyRenames(ctx context.Context, tasks ...Task) error {
	stored, err := s.node.DB.ListRenamedTasks(ctx)
	if err != nil {
		return fmt.Errorf("list renamed tasks: %w", err)
	}
	names := rename.Names{}
	for _, t := range tasks {
		names[t.Name] = t.RenamedFrom
	}
	renamedTo := map[string]string{}
	for _, row := range stored {
		renamedTo[row.Name] = row.RenamedTo
	}
	changes, err := names.Changes(renamedTo)
	if err != nil {
		return fmt.Errorf("task %w", err)
	}
	for _, p := range changes.Outdated {
		s.node.Log.Warn("task " + p.OutdatedWords())
	}
	for _, name := range changes.Reused {
		if err := s.finishRename(ctx, rename.Pair{Old: name, New: renamedTo[name]}); err != nil {
			return err
		}
		if err := rename.ReuseTask(ctx, s.node.DB, name); err != nil {
			return fmt.Errorf("register task %s: %w", name, err)
		}
	}
	for _, p := range changes.Renames {
		if err := rename.BeginTask(ctx, s.node.DB, p); err != nil {
			return fmt.Errorf("rename task %s to %s: %w", p.Old, p.New, err)
		}
		if err := s.finishRename(ctx, p); err != nil {
			return err
		}
	}
	return nil
}

// finishRename finishes a rename with all its history, unless it has to wait for a run.
func (s *Set) finishRename(ctx context.Context, p rename.Pair) error {
	if waitsFor, err := rename.FinishTask(ctx, s.node.DB, p); err != nil || waitsFor != 0 {
		return err
	}
	return s.moveRuns(ctx, p, func(context.Context) bool { return true })
}

func (s *Set) moveRuns(ctx context.Context, p rename.Pair, mayGoOn func(context.Context) bool) error {
	for {
		more, err := rename.MoveRuns(ctx, s.node.DB, p)
		if err != nil {
			return fmt.Errorf("move the runs of %s to %s: %w", p.Old, p.New, err)
		}
		if !more || !mayGoOn(ctx) {
			return nil
		}
	}
}

// resumeRenames takes the next step of each rename. Skips that an outdated node records follow the history too.
func (s *Set) resumeRenames(ctx context.Context, c *node.Cleaning) error {
	rows, err := s.node.DB.ListRenamedTasks(ctx)
	if err != nil {
		return fmt.Errorf("list renamed tasks: %w", err)
	}
	for _, row := range rows {
		p := rename.Pair{Old: row.Name, New: row.RenamedTo}
		if !row.CarriedOver {
			if _, err := rename.FinishTask(ctx, s.node.DB, p); err != nil {
				return err
			}
		}
		if err := s.moveRuns(ctx, p, c.Rest); err != nil {
			return err
		}
	}
	return nil
}

// awaitRename answers as a gate does. A task does not start before it has the dates and the guard of its old name.
func (e *execution) awaitRename(ctx context.Context) (verdict, error) {
	if e.task.RenamedFrom == "" {
		return verdict{}, nil
	}
	if e.set.mayBeOutdated.Load() {
		if err := e.set.applyRenames(ctx, e.task); err != nil {
			return verdict{}, err
		}
	}
	ctx, cancel := worktime.WithTimeout(ctx, stepTimeout)
	defer cancel()
	p := rename.Pair{Old: e.task.RenamedFrom, New: e.task.Name}
	old, err := e.set.node.DB.GetTask(ctx, p.Old)
	if errors.Is(err, sql.ErrNoRows) || old.CarriedOver {
		return verdict{}, nil
	}
	if err != nil {
		return verdict{}, err
	}
	waitsFor, err := rename.FinishTask(ctx, e.set.node.DB, p)
	if err != nil || waitsFor == 0 {
		return verdict{}, err
	}
	message := fmt.Sprintf("run %d is still going, and the rename from %s waits for its end", waitsFor, p.Old)
	return verdict{reason: AlreadyRunning, message: message, staysDue: true}, nil
}

// renameGate skips a task that has been renamed. A due time waits until it has gone over to the new name.
func renameGate(_ context.Context, next nextRun) (verdict, error) {
	row := next.taskRow
	if row.RenamedTo == "" {
		return verdict{}, nil
	}
	p := rename.Pair{Old: row.Name, New: row.RenamedTo}
	refusal := verdict{reason: Renamed, message: p.OutdatedWords(), staysDue: !row.CarriedOver}
	// The days of a backfill are on its record already.
	if next.firstStart.IsZero() && !next.req.byHand() {
		refusal.record = next.passOver(p.New)
	}
	return refusal, nil
}
