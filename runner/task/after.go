package task

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/chain"
	"github.com/belfry-cron/belfry/internal/naming"
)

// After is the trigger of a run that starts because the tasks in [Task.After] have finished its date.
const After Trigger = "after"

// WaitingFor is the reason of a run that is skipped because a task in [Task.After] is not done for its date.
const WaitingFor = "waiting_for"

// isChained reports whether the task's chain asks for the run.
func (p plan) isChained() bool { return p.due != nil && p.req.Trigger == After }

// chainGate skips a date that the task's predecessors have not done, and otherwise notes the start in the chain.
func chainGate(ctx context.Context, next nextRun) (verdict, error) {
	if len(next.task.After) == 0 || next.retriesItems() {
		return verdict{}, nil
	}
	start := verdict{record: func(ctx context.Context, tx *db.Tx, runID int64) error {
		return chain.NoteStart(ctx, tx, next.task.Name, next.date, runID)
	}}
	if next.req.Force {
		return start, nil
	}
	var awaited []string
	for _, name := range next.task.After {
		day, err := chain.ReadDay(ctx, next.queries, name, next.date)
		if err != nil {
			return verdict{}, err
		}
		if !day.Done {
			awaited = append(awaited, name)
		}
	}
	if len(awaited) == 0 {
		return start, nil
	}
	message := fmt.Sprintf("it waits for %s to finish %s", english.WordSeries(awaited, "and"), next.date)
	return verdict{reason: WaitingFor, message: message}, nil
}

// passOn returns the step that tells the tasks that follow this name if the run has finished its date.
func passOn(name string) endStep {
	return func(ctx context.Context, tx *db.Tx, run Run) error {
		day, err := chain.ReadDay(ctx, tx.Queries, run.Task, run.Date)
		if err != nil || day.RunID != run.ID || DayStatus(day.Status) != DayDone {
			return err
		}
		return chain.PassOn(ctx, tx, name, run.Date)
	}
}

// retryInChain retries what a schedule would: any failure, unless a person asked to cancel the run.
func retryInChain(ctx context.Context, tx *db.Tx, run Run) error {
	failed := run.Status == Failed || run.Status == Cancelled && (run.Code == codeShutdown || run.Code == codeLockLost)
	if run.Trigger != After || !failed {
		return nil
	}
	row, err := tx.GetRun(ctx, run.ID)
	if err != nil || row.CancelledBy != "" {
		return err
	}
	return chain.Retry(ctx, tx, row)
}

func (t Task) validateAfter() error {
	for i, name := range t.After {
		if err := naming.Check(name); err != nil {
			return fmt.Errorf("after: %w", err)
		}
		if slices.Contains(t.After[:i], name) {
			return fmt.Errorf("after names %s twice", name)
		}
	}
	switch {
	case slices.ContainsFunc(t.Retries, func(d time.Duration) bool { return d < 0 }):
		return errors.New("retries cannot be negative")
	case len(t.After) > 0:
		return t.CheckDefaults()
	case len(t.Retries) > 0:
		return errors.New("retries are for a task with after; a schedule has its own")
	}
	return nil
}

// graphOf has the links of those tasks that have any.
func graphOf(tasks map[string]Task) chain.Graph {
	g := chain.Graph{}
	for name, t := range tasks {
		if len(t.After) > 0 {
			g[name] = t.After
		}
	}
	return g
}

// checkChains refuses a cycle among the tasks that this process is about to have, and a name that no node has ever had.
func checkChains(defined map[string]Task, kept []Task, stored []db.BelfryTask) error {
	tasks := map[string]Task{}
	for _, t := range kept {
		tasks[t.Name] = t
	}
	maps.Copy(tasks, defined)
	g := graphOf(tasks)
	for _, name := range slices.Sorted(maps.Keys(g)) {
		if cycle := g.Cycle(name); cycle != nil {
			return fmt.Errorf("task %s would wait for itself: %s", name, strings.Join(cycle, " after "))
		}
		for _, before := range g[name] {
			_, known := tasks[before]
			if !known && !slices.ContainsFunc(stored, func(row db.BelfryTask) bool { return row.Name == before }) {
				return fmt.Errorf("task %s: after: %w", name, unknownTask(before))
			}
		}
	}
	return nil
}
