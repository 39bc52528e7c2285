// Package inuse counts the users of each action that has a Close method, and
// closes it when the last one is gone. A user is a definition, a run or an
// attempt at a job.
package inuse

import (
	"io"
	"log/slog"
	"reflect"
	"slices"
	"sync"

	"github.com/belfry-cron/belfry/internal/redact"
	"github.com/belfry-cron/belfry/runner/action"
)

// Actions holds the counts of one node. It is safe for concurrent use.
type Actions struct {
	host    Host
	closing sync.WaitGroup

	mu      sync.Mutex
	users   map[io.Closer]int
	defined map[Group][]io.Closer
	// open has the keys of users, in the order of their first use.
	open []io.Closer
}

// A Group is a set of definitions that are replaced together.
type Group int

// The groups.
const (
	Tasks Group = iota
	JobTypes
	// TasksHere and JobTypesHere are those of them that runs_on allows this node.
	TasksHere
	JobTypesHere
)

// New returns Actions that log the error of a Close.
func New(log *slog.Logger, secrets *redact.Secrets) *Actions {
	return &Actions{host: Host{log, secrets}, users: map[io.Closer]int{}, defined: map[Group][]io.Closer{}}
}

// Define sets the actions that a group's definitions have now, in place of those that they had.
func (a *Actions) Define(group Group, actions ...action.Action) {
	closers := closersOf(actions)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.add(closers)
	a.remove(a.defined[group])
	a.defined[group] = closers
}

// Retain keeps actions open until release is called, once. Call it under the
// lock that guards the definitions, or while the actions are retained already.
func (a *Actions) Retain(actions ...action.Action) (release func()) {
	closers := closersOf(actions)
	if len(closers) == 0 {
		return func() {}
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.add(closers)
	return func() {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.remove(closers)
	}
}

// Open returns the actions that have a user, oldest first.
func (a *Actions) Open() []io.Closer {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.open)
}

// RunsHere reports whether a task or a job type that this node may run has the action.
func (a *Actions) RunsHere(c io.Closer) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Contains(a.defined[TasksHere], c) || slices.Contains(a.defined[JobTypesHere], c)
}

// Close drops all definitions, and waits for the actions to close. The node's work must have ended.
func (a *Actions) Close() {
	for _, group := range []Group{Tasks, JobTypes, TasksHere, JobTypesHere} {
		a.Define(group)
	}
	a.closing.Wait()
}

func (a *Actions) add(closers []io.Closer) {
	for _, c := range closers {
		a.users[c]++
		if a.users[c] > 1 {
			continue
		}
		a.open = append(a.open, c)
		if h, ok := c.(hosted); ok {
			h.holder().host.Store(&a.host)
		}
	}
}

func (a *Actions) remove(closers []io.Closer) {
	for _, c := range closers {
		a.users[c]--
		if a.users[c] > 0 {
			continue
		}
		delete(a.users, c)
		a.open = slices.DeleteFunc(a.open, func(other io.Closer) bool { return other == c })
		// A slow Close must hold up neither a reload nor a worker.
		a.closing.Go(func() {
			if err := c.Close(); err != nil {
				a.host.Log.Warn("could not close an action", "error", err)
			}
		})
	}
}

// A wrapper is an action that adjusts the calls to another, which may be shared.
type wrapper interface{ Unwrap() action.Action }

// closersOf leaves out a value that == cannot compare, as its users could not be counted.
func closersOf(actions []action.Action) []io.Closer {
	var closers []io.Closer
	for _, a := range actions {
		switch a := a.(type) {
		case io.Closer:
			if reflect.ValueOf(a).Comparable() {
				closers = append(closers, a)
			}
		case wrapper:
			closers = append(closers, closersOf([]action.Action{a.Unwrap()})...)
		}
	}
	return closers
}
