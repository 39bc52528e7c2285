package task

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/chain"
	"github.com/belfry-cron/belfry/internal/naming"
)

// StepStatus is how a task of a chain stands for a date.
type StepStatus string

// The statuses of a step.
const (
	// StepNotStarted follows no other task, and has had no run.
	StepNotStarted StepStatus = "not_started"
	// StepWaiting follows other tasks, and has had no run.
	StepWaiting StepStatus = "waiting"
	// StepDue starts once its time has come, its lock is free, and a node that has it serves or ticks.
	StepDue        StepStatus = "due"
	StepRunning    StepStatus = "running"
	StepDone       StepStatus = "done"
	StepFailed     StepStatus = "failed"
	StepUnfinished StepStatus = "unfinished"
)

// Step is one task of a chain, for one date.
type Step struct {
	Task string `json:"task"`
	// Stage is 0 for a task that follows no other, and otherwise one more than that of its last predecessor.
	Stage  int        `json:"stage"`
	After  []string   `json:"after"`
	Status StepStatus `json:"status"`
	// WaitsFor has those of After that are not done for the date.
	WaitsFor []string `json:"waits_for"`
	// RunID is the date's latest run, which may have been cleaned away, or 0.
	RunID int64 `json:"run_id"`
	// RetryAt is when a failed run is run again, or nil.
	RetryAt *time.Time `json:"retry_at"`
}

// Chain is all the tasks that [Task.After] links to one, as they stand for a date.
type Chain struct {
	Date string `json:"date"`
	// Steps are in the order of their stages. There are none for a task with no link.
	Steps []Step `json:"steps"`
}

// Chain returns a task's chain for a date or, with none, for the latest that any of its tasks has run.
func (s *Set) Chain(ctx context.Context, name, date string) (Chain, error) {
	return s.ChainOnly(ctx, "", name, date)
}

// ChainOnly is [Set.Chain] as if there were only the tasks that match a pattern, such as shop_a.*. The empty pattern keeps all.
//
// Deprecated: This is wiring for limited tokens. Use [Set.Chain].
func (s *Set) ChainOnly(ctx context.Context, only, name, date string) (Chain, error) {
	t, err := s.Find(ctx, name)
	if err != nil {
		return Chain{}, err
	}
	if _, err := t.daysOf(Request{Date: date}, s.node.DB.Now()); err != nil {
		return Chain{}, err
	}
	c, err := s.readChain(ctx, naming.Scope(only), t, date)
	if err != nil {
		return Chain{}, fmt.Errorf("read the chain of %s: %w", t.Name, err)
	}
	return c, nil
}

func (s *Set) readChain(ctx context.Context, only naming.Scope, t Task, date string) (Chain, error) {
	g, err := chain.Stored(ctx, s.node.DB.Queries)
	if err != nil {
		return Chain{}, err
	}
	g = g.Within(only)
	stages := g.Stages(t.Name)
	c := Chain{Date: date, Steps: []Step{}}
	if date == "" {
		c.Date, err = s.latestDate(ctx, t, slices.Concat(stages...))
		if err != nil {
			return Chain{}, err
		}
	}
	done := map[string]bool{}
	for stage, names := range stages {
		for _, name := range names {
			step := Step{Task: name, Stage: stage, After: append([]string{}, g[name]...)}
			step.WaitsFor = slices.DeleteFunc(slices.Clone(step.After), func(before string) bool { return done[before] })
			done[name], err = s.readStatus(ctx, &step, c.Date)
			if err != nil {
				return Chain{}, err
			}
			c.Steps = append(c.Steps, step)
		}
	}
	return c, nil
}

// readStatus fills in how a step stands, and reports whether it has ever done the date.
func (s *Set) readStatus(ctx context.Context, step *Step, date string) (done bool, err error) {
	day, err := chain.ReadDay(ctx, s.node.DB.Queries, step.Task, date)
	if err != nil {
		return false, err
	}
	link, err := chain.Read(ctx, s.node.DB.Queries, step.Task, date)
	if err != nil {
		return false, err
	}
	step.RunID = day.RunID
	if link.IsRetry() {
		step.RetryAt = link.DueAt
	}
	switch {
	case link.DueAt != nil && !link.IsRetry() && DayStatus(day.Status) != DayRunning:
		step.Status = StepDue
	case day.RunID != 0:
		// It is the last run that passes a date on, so a step that is done can show as failed.
		step.Status = StepStatus(day.Status)
	case len(step.After) > 0:
		step.Status = StepWaiting
	default:
		step.Status = StepNotStarted
	}
	return day.Done, nil
}

// latestDate falls back on the last date that the chain runs today.
func (s *Set) latestDate(ctx context.Context, t Task, names []string) (latest string, _ error) {
	today := t.today(s.node.DB.Now())
	for _, name := range names {
		date, err := s.node.DB.GetLastDate(ctx, db.GetLastDateParams{Task: name, BusinessDate: today})
		if err != nil && !errors.Is(err, sql.ErrNoRows) {
			return "", err
		}
		latest = max(latest, date)
	}
	if latest == "" {
		return slices.Max(s.chainDatesOn(t, today)), nil
	}
	return latest, nil
}

// chainDatesOn is DatesOn for a task that may get its dates from its predecessors.
func (s *Set) chainDatesOn(t Task, day string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	sources := graphOf(s.tasks).Sources(t.Name, func(name string) bool { return s.tasks[name].Dates != "" })
	if t.Dates != "" || len(sources) == 0 {
		return t.DatesOn(day)
	}
	return s.tasks[sources[0]].DatesOn(day)
}

// Blocker is the step that keeps a later one from a date.
type Blocker struct {
	Task   string     `json:"task"`
	Date   string     `json:"date"`
	Status StepStatus `json:"status"`
}

// String names the step and says what became of it.
func (b Blocker) String() string {
	state := "has not started"
	switch b.Status {
	case StepRunning:
		state = "is still running"
	case StepFailed:
		state = "failed"
	case StepUnfinished:
		state = "is unfinished"
	}
	return fmt.Sprintf("%s, which %s for %s", b.Task, state, b.Date)
}

// BlockerOf returns the earliest step that a task waits for, or nil if it waits for none.
func (c Chain) BlockerOf(name string) *Blocker {
	var blocker *Blocker
	for _, step := range slices.Backward(c.Steps) {
		if step.Task != name {
			continue
		}
		if blocker != nil {
			blocker.Status = step.Status
		}
		if len(step.WaitsFor) == 0 || blocker != nil && step.Status != StepWaiting {
			break
		}
		name = step.WaitsFor[0]
		blocker = &Blocker{Task: name, Date: c.Date}
	}
	return blocker
}

// BlockerOn returns the step that holds up a task's runs of a day, or nil if none does.
//
// Deprecated: This is wiring for package schedule. Use [Set.Chain] and [Chain.BlockerOf].
func (s *Set) BlockerOn(ctx context.Context, name, day string) (*Blocker, error) {
	t, err := s.Find(ctx, name)
	if err != nil || len(t.After) == 0 {
		return nil, err
	}
	for _, date := range s.chainDatesOn(t, day) {
		c, err := s.Chain(ctx, t.Name, date)
		if err != nil {
			return nil, err
		}
		if blocker := c.BlockerOf(t.Name); blocker != nil {
			return blocker, nil
		}
	}
	return nil, nil
}
