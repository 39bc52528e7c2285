package job

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/belfry-cron/belfry/internal/inuse"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/internal/pause"
	"github.com/belfry-cron/belfry/runner/action"
)

var errShutdown = errors.New("this node is shutting down")

// Queue holds the jobs of every type, and works those of the types that this process defines.
type Queue struct {
	node        *node.Node
	workerCount int
	// wake tells the workers that there may be work, and wakeOwn those of Belfry's own types.
	wake, wakeOwn chan struct{}
	wakeUps       atomic.Int64

	// claiming ends when a shutdown begins, and working when it can wait no longer.
	claiming, working         context.Context
	stopClaiming, stopWorking context.CancelCauseFunc
	workersDone               sync.WaitGroup

	stuck stuckTypes

	mu sync.Mutex
	// types and own are replaced, never changed.
	types, own map[string]*Type
	// worked has those of types that runs_on allows this node.
	worked map[string]*Type
	// liveWorkers has the names of the groups of workers that are running.
	liveWorkers map[string]bool
}

// New makes a node's queue.
//
// Deprecated: This is wiring for package runner. Use Runner.Jobs.
func New(n *node.Node, workers int) *Queue {
	q := &Queue{
		node:        n,
		workerCount: workers,
		wake:        make(chan struct{}, 1),
		wakeOwn:     make(chan struct{}, 1),
		stuck:       stuckTypes{counts: map[int64]Stats{}},
		types:       map[string]*Type{},
		liveWorkers: map[string]bool{},
	}
	q.claiming, q.stopClaiming = context.WithCancelCause(context.Background())
	q.working, q.stopWorking = context.WithCancelCause(context.Background())
	n.AddUpkeep(node.Upkeep{Recover: q.recover, Watch: q.watchBacklogs, Clean: q.removeOld, Drain: q.drain})
	n.AddUpkeep(node.Upkeep{Clean: q.forgetOldStreaks})
	n.Pauses.AddKind(pause.Job, setPaused)
	n.AddUpkeep(node.Upkeep{Recover: q.forwardJobs})
	return q
}

// Define adds types, in place of any with the same names. It stores their
// priority, attempts and uniqueness, which then hold for every process that enqueues.
func (q *Queue) Define(ctx context.Context, types ...Type) error {
	return q.define(ctx, types, func(string) bool { return true })
}

// Replace makes these the only types of this process. Jobs that are processing
// go on, and those of a type that is left out wait.
func (q *Queue) Replace(ctx context.Context, types []Type) error {
	return q.define(ctx, types, func(string) bool { return false })
}

// Register is for a process that only enqueues, whose copy of the types may be
// out of date. It stores those that no node has defined yet, leaves the settings
// of the others alone, and works none of them.
func (q *Queue) Register(ctx context.Context, types ...Type) error {
	ready, err := prepare(types)
	if err != nil {
		return err
	}
	stored, err := q.definedRows(ctx)
	if err != nil {
		return err
	}
	maps.DeleteFunc(ready, func(name string, _ *Type) bool { return stored[name].Defined })
	return q.publish(ctx, ready)
}

// prepare checks types, and returns them by name with their defaults filled in.
func prepare(types []Type) (map[string]*Type, error) {
	ready := map[string]*Type{}
	for _, t := range types {
		if err := t.Validate(); err != nil {
			return nil, err
		}
		if ready[t.Name] != nil {
			return nil, fmt.Errorf("job type %s is defined twice", t.Name)
		}
		ready[t.Name] = new(t.withDefaults())
	}
	return ready, nil
}

func (q *Queue) define(ctx context.Context, types []Type, keep func(name string) bool) error {
	ready, err := prepare(types)
	if err != nil {
		return err
	}
	if err := q.applyRenames(ctx, ready); err != nil {
		return err
	}
	if err := q.publish(ctx, ready); err != nil {
		return err
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	for name, t := range q.types {
		if ready[name] == nil && keep(name) {
			ready[name] = t
		}
	}
	q.types = ready
	q.worked = maps.Clone(ready)
	maps.DeleteFunc(q.worked, func(_ string, t *Type) bool { return !q.node.MayRun(t.RunsOn) })
	q.node.Actions.Define(inuse.JobTypes, actionsOf(ready)...)
	q.node.Actions.Define(inuse.JobTypesHere, actionsOf(q.worked)...)
	q.wakeUp()
	return nil
}

// Type finds one of this process's types, with its defaults filled in.
func (q *Queue) Type(name string) (Type, bool) {
	if t := q.defined()[strings.ToLower(name)]; t != nil {
		return *t, true
	}
	return Type{}, false
}

func (q *Queue) defined() map[string]*Type {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.types
}

// retainWorked returns the types that this node works, and keeps their actions open until release is called.
func (q *Queue) retainWorked() (types map[string]*Type, release func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.worked, q.node.Actions.Retain(actionsOf(q.worked)...)
}

func actionsOf(types map[string]*Type) []action.Action {
	actions := make([]action.Action, 0, len(types))
	for _, t := range types {
		actions = append(actions, t.Action)
	}
	return actions
}

func (q *Queue) wakeUp() {
	q.wakeUps.Add(1)
	signal(q.wake)
}

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
