package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/admission"
	"github.com/belfry-cron/belfry/internal/chain"
	"github.com/belfry-cron/belfry/internal/inuse"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/internal/pause"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/lock"
)

var errShutdown = errors.New("this node is shutting down")

// Set is the tasks that this process can run.
type Set struct {
	node     *node.Node
	locks    *lock.Keeper
	failures *failure.Book
	location *time.Location
	history  *History

	// open ends when drain begins, and working when its time is up.
	open, working context.Context
	close, abort  context.CancelCauseFunc
	executions    sync.WaitGroup
	// mayBeOutdated is set by Register, whose tasks may come from an old copy of the file.
	mayBeOutdated atomic.Bool

	mu    sync.Mutex
	tasks map[string]Task
	// active has, by task, the execution that holds its lock in this process.
	active map[string]*execution
	// retries has the tickets of the retries that this process has taken on.
	retries map[int64]*Ticket
	// requests counts this process's executions of each stored request.
	requests map[int64]int
	// unrecorded has the runs whose end is still to be written.
	unrecorded map[int64]Run
	// lines has, by service, the calls that wait for it.
	lines map[string]serviceLine
}

// New makes a node's tasks and their history.
//
// Deprecated: It is wiring, not API. Use Runner.Tasks and Runner.Runs.
func New(n *node.Node, locks *lock.Keeper, failures *failure.Book, location *time.Location) (*Set, *History) {
	s := &Set{
		node: n, locks: locks, failures: failures, location: location, history: &History{n.DB},
		tasks: map[string]Task{}, active: map[string]*execution{}, unrecorded: map[int64]Run{},
		retries: map[int64]*Ticket{}, requests: map[int64]int{}, lines: map[string]serviceLine{},
	}
	s.open, s.close = context.WithCancelCause(context.Background())
	s.working, s.abort = context.WithCancelCause(context.Background())
	n.AddUpkeep(node.Upkeep{Recover: s.recover, Clean: s.history.removeOld, Drain: s.drain})
	n.AddUpkeep(node.Upkeep{Clean: s.removeOldRequests})
	n.Pauses.AddKind(pause.Task, setPaused)
	n.AddUpkeep(node.Upkeep{Clean: s.resumeRenames})
	return s, s.history
}

// Define adds tasks, in place of any with the same names. After an error none is added.
func (s *Set) Define(ctx context.Context, tasks ...Task) error {
	s.mayBeOutdated.Store(false)
	return s.define(ctx, tasks)
}

func (s *Set) define(ctx context.Context, tasks []Task) error {
	ready, err := s.prepare(ctx, tasks, s.All())
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.Copy(s.tasks, ready)
	s.declareActions()
	return nil
}

// Replace makes these the only tasks. Live runs go on, and the history and
// state of a task that is left out stay in the database.
func (s *Set) Replace(ctx context.Context, tasks []Task) error {
	ready, err := s.prepare(ctx, tasks, nil)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tasks = ready
	s.declareActions()
	return nil
}

// declareActions lets the node close the actions that no task has any more. The caller holds mu.
func (s *Set) declareActions() {
	var actions, here []action.Action
	for _, t := range s.tasks {
		actions = append(actions, t.actions()...)
		if s.runsHere(t) {
			here = append(here, t.actions()...)
		}
	}
	s.node.Actions.Define(inuse.Tasks, actions...)
	s.node.Actions.Define(inuse.TasksHere, here...)
}

// prepare checks and registers tasks. kept are those that stay, unless one of tasks takes their place.
func (s *Set) prepare(ctx context.Context, tasks, kept []Task) (map[string]Task, error) {
	ready := map[string]Task{}
	for _, t := range tasks {
		if err := t.Validate(); err != nil {
			return nil, err
		}
		if _, twice := ready[t.Name]; twice {
			return nil, fmt.Errorf("task %s is defined twice", t.Name)
		}
		if err := admission.CheckDefined(ctx, s.node.DB.Queries, t.Service); err != nil {
			return nil, fmt.Errorf("task %s: %w", t.Name, err)
		}
		ready[t.Name] = t.withDefaults(s.location)
	}
	stored, err := s.node.DB.ListTasks(ctx)
	if err != nil {
		return nil, fmt.Errorf("list tasks: %w", err)
	}
	if err := checkChains(ready, kept, stored); err != nil {
		return nil, err
	}
	links := graphOf(ready)
	for name := range ready {
		if slices.ContainsFunc(stored, func(row db.BelfryTask) bool { return row.Name == name }) {
			if s.mayBeOutdated.Load() {
				delete(links, name)
			}
			continue
		}
		now := s.node.DB.Now()
		err := s.node.DB.InsertTask(ctx, db.InsertTaskParams{
			Name: name, FirstSeenAt: now, WatchedSince: now, LastRunAt: time.Unix(0, 0).UTC(),
		})
		if err != nil && !db.IsDuplicate(err) {
			return nil, fmt.Errorf("register task %s: %w", name, err)
		}
	}
	if !s.mayBeOutdated.Load() {
		if err := s.applyRenames(ctx, tasks...); err != nil {
			return nil, err
		}
	}
	// A run of this process must pass its date on, also if no node has served these tasks yet.
	return ready, chain.Register(ctx, s.node.DB, links)
}

// Get finds one of this process's tasks by its name, in any letter case.
func (s *Set) Get(name string) (Task, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t, ok := s.tasks[strings.ToLower(name)]
	return t, ok
}

// All returns this process's tasks by name.
func (s *Set) All() []Task {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.SortedFunc(maps.Values(s.tasks), func(a, b Task) int { return cmp.Compare(a.Name, b.Name) })
}

// retain is Find, and keeps the task's actions open until release is called.
func (s *Set) retain(ctx context.Context, name string) (t Task, release func(), err error) {
	if t, release, ok := s.retainDefined(name); ok {
		return t, release, nil
	}
	t, err = s.findStored(ctx, name)
	return t, func() {}, err
}

func (s *Set) retainDefined(name string) (t Task, release func(), ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t, ok = s.tasks[strings.ToLower(name)]
	if !ok {
		return t, nil, false
	}
	return t, s.node.Actions.Retain(t.actions()...), true
}

func unknownTask(name string) error { return fmt.Errorf("%w: %.200q", ErrUnknown, name) }

// drain refuses new runs and waits for the live ones, which it cancels when
// ctx ends.
func (s *Set) drain(ctx context.Context) {
	s.mu.Lock()
	s.close(errShutdown)
	s.mu.Unlock()
	stop := context.AfterFunc(ctx, func() { s.abort(errShutdown) })
	defer stop()
	s.executions.Wait()
}
