package task

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/pause"
)

const recentRuns = 30

// State is how a task stands.
type State struct {
	Task   Task
	Paused bool
	// PausedUntil is when the pause ends by itself, or nil.
	PausedUntil *time.Time
	// Recent has up to 30 runs, newest first.
	Recent []Run
	LastOK *time.Time
	// Failures counts the runs that failed since the last good one.
	Failures int
	// Missed is true from when a missed run is reported until the next run.
	Missed bool
}

// States returns the state of every node's tasks, by name.
func (s *Set) States(ctx context.Context) ([]State, error) {
	tasks, err := s.Known(ctx)
	if err != nil {
		return nil, err
	}
	states := []State{}
	for _, t := range tasks {
		state, err := s.stateOf(ctx, t)
		if err != nil {
			return nil, err
		}
		states = append(states, state)
	}
	return states, nil
}

// State returns the state of one task.
func (s *Set) State(ctx context.Context, name string) (State, error) {
	t, err := s.Find(ctx, name)
	if err != nil {
		return State{}, err
	}
	return s.stateOf(ctx, t)
}

func (s *Set) stateOf(ctx context.Context, t Task) (State, error) {
	row, err := s.node.DB.GetTask(ctx, t.Name)
	if err != nil {
		return State{}, fmt.Errorf("read the state of %s: %w", t.Name, err)
	}
	var pausedUntil *time.Time
	if row.Paused {
		pausedUntil, err = s.node.Pauses.End(ctx, pause.Task, t.Name)
		if err != nil {
			return State{}, err
		}
	}
	recent, err := s.history.List(ctx, Filter{Task: t.Name, Limit: recentRuns})
	return State{
		Task: t, Paused: row.Paused, Recent: recent, LastOK: row.LastOkAt, Failures: int(row.Failures),
		Missed: row.Missed, PausedUntil: pausedUntil,
	}, err
}

// Totals is how a task stands, with counts of every run that ever ended.
type Totals struct {
	Task           Task
	Paused, Missed bool
	LastOK         *time.Time
	Failures       int
	Runs           map[Status]int64
	// Took is the time of all runs but skips, and LastTook that of the latest.
	Took, LastTook time.Duration
}

// Totals returns the totals of every task. It reads no runs.
func (s *Set) Totals(ctx context.Context) ([]Totals, error) {
	rows, err := s.node.DB.ListTasks(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the totals of tasks: %w", err)
	}
	tasks, err := s.Known(ctx)
	if err != nil {
		return nil, err
	}
	var totals []Totals
	for _, r := range rows {
		// The row of a task that is no longer defined stays.
		if i := slices.IndexFunc(tasks, func(t Task) bool { return t.Name == r.Name }); i >= 0 {
			totals = append(totals, Totals{
				Task: tasks[i], Paused: r.Paused, Missed: r.Missed, LastOK: r.LastOkAt, Failures: int(r.Failures),
				Runs: map[Status]int64{OK: r.RunsOk, Skipped: r.RunsSkipped, Failed: r.RunsFailed, Cancelled: r.RunsCancelled},
				Took: time.Duration(r.RunMicros) * time.Microsecond, LastTook: time.Duration(r.LastMicros) * time.Microsecond,
			})
		}
	}
	return totals, nil
}

// SetPaused pauses a task on every node, or resumes it. A person can still run a paused task.
func (s *Set) SetPaused(ctx context.Context, name string, paused bool) error {
	t, err := s.Find(ctx, name)
	if err != nil {
		return err
	}
	return s.node.Pauses.Set(ctx, pause.Task, t.Name, paused)
}

// PauseFor pauses a task, and lets Runner.Serve or Runner.Tick resume it after a while.
func (s *Set) PauseFor(ctx context.Context, name string, while time.Duration) error {
	t, err := s.Find(ctx, name)
	if err != nil {
		return err
	}
	return s.node.Pauses.SetFor(ctx, pause.Task, t.Name, while)
}

func setPaused(ctx context.Context, tx *db.Tx, name string, paused bool) error {
	if err := tx.SetTaskPaused(ctx, db.SetTaskPausedParams{Name: name, Paused: paused, WatchedSince: tx.Now}); err != nil {
		return fmt.Errorf("pause or resume %s: %w", name, err)
	}
	// A task that was paused already is not locked yet.
	return tx.LockTask(ctx, name)
}
