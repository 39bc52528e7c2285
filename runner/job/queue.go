package job

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/inuse"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/runner/action"
)

var errShutdown = errors.New("this node is shutting down")

// Queue holds the jobs of every type, and works those of the types that this process defines.
type Queue struct {
	node        *node.Node
	workerCount int
	// wake tells the workers that there may be work, and wakeOwn those of Belfry's own types.
	wake, wakeOwn chan struct{}

	// claiming ends when a shutdown begins, and working when it can wait no longer.
	claiming, working         context.Context
	stopClaiming, stopWorking context.CancelCauseFunc
	workersDone               sync.WaitGroup

	mu sync.Mutex
	// types and own are replaced, never changed.
	types, own map[string]*Type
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
		types:       map[string]*Type{},
		liveWorkers: map[string]bool{},
	}
	q.claiming, q.stopClaiming = context.WithCancelCause(context.Background())
	q.working, q.stopWorking = context.WithCancelCause(context.Background())
	n.AddUpkeep(node.Upkeep{Recover: q.recover, Clean: q.removeOld, Drain: q.drain})
	return q
}

// Define adds types, in place of any with the same names.
func (q *Queue) Define(ctx context.Context, types ...Type) error {
	return q.define(ctx, types, func(string) bool { return true })
}

// Replace makes these the only types of this process. Jobs that are processing
// go on, and those of a type that is left out wait.
func (q *Queue) Replace(ctx context.Context, types []Type) error {
	return q.define(ctx, types, func(string) bool { return false })
}

func (q *Queue) define(ctx context.Context, types []Type, keep func(name string) bool) error {
	ready := map[string]*Type{}
	for _, t := range types {
		if err := t.Validate(); err != nil {
			return err
		}
		if ready[t.Name] != nil {
			return fmt.Errorf("job type %s is defined twice", t.Name)
		}
		ready[t.Name] = new(t.withDefaults())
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
	q.node.Actions.Define(inuse.JobTypes, actionsOf(ready)...)
	q.wakeUp()
	return nil
}

// publish stores the types' defaults, so that a process without them can enqueue too.
func (q *Queue) publish(ctx context.Context, types map[string]*Type) error {
	rows, err := q.ensureTypes(ctx, slices.Sorted(maps.Keys(types)))
	if err != nil {
		return err
	}
	for name, t := range types {
		row := rows[name]
		stored := db.DefineJobTypeParams{
			ID: row.ID, Priority: row.Priority, MaxAttempts: row.MaxAttempts,
			IsUnique: row.IsUnique, Concurrency: row.Concurrency,
		}
		wanted := db.DefineJobTypeParams{
			ID:          row.ID,
			Priority:    int64(*t.Priority),
			MaxAttempts: int64(t.MaxAttempts),
			IsUnique:    t.Unique,
			Concurrency: int64(t.Concurrency),
		}
		if row.Defined && stored == wanted {
			continue
		}
		if err := q.node.DB.DefineJobType(ctx, wanted); err != nil {
			return fmt.Errorf("register job type %s: %w", name, err)
		}
	}
	return nil
}

// ensureTypes returns every type's row by name, after making those of names that are missing.
func (q *Queue) ensureTypes(ctx context.Context, names []string) (map[string]db.BelfryJobType, error) {
	for {
		list, err := q.node.DB.ListJobTypes(ctx)
		if err != nil {
			return nil, fmt.Errorf("list job types: %w", err)
		}
		rows := make(map[string]db.BelfryJobType, len(list))
		for _, row := range list {
			rows[row.Name] = row
		}
		names = slices.DeleteFunc(names, func(name string) bool { return rows[name].ID != 0 })
		if len(names) == 0 {
			return rows, nil
		}
		for _, name := range names {
			row := db.InsertJobTypeParams{Name: name, Priority: defaultPriority, MaxAttempts: defaultMaxAttempts}
			if err := q.node.DB.InsertJobType(ctx, row); err != nil && !db.IsDuplicate(err) {
				return nil, fmt.Errorf("register job type %s: %w", name, err)
			}
		}
	}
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

// retainDefined is defined, and keeps the types' actions open until release is called.
func (q *Queue) retainDefined() (types map[string]*Type, release func()) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.types, q.node.Actions.Retain(actionsOf(q.types)...)
}

func actionsOf(types map[string]*Type) []action.Action {
	actions := make([]action.Action, 0, len(types))
	for _, t := range types {
		actions = append(actions, t.Action)
	}
	return actions
}

// SetPaused stops every node from starting jobs of a type, or lets them again.
func (q *Queue) SetPaused(ctx context.Context, name string, paused bool) error {
	found, err := q.node.DB.SetJobTypePaused(ctx, db.SetJobTypePausedParams{Name: strings.ToLower(name), Paused: paused})
	if err != nil {
		return fmt.Errorf("pause or resume %s: %w", name, err)
	}
	if found == 0 {
		return fmt.Errorf("%w %.200q", ErrUnknownType, name)
	}
	q.wakeUp()
	return nil
}

func (q *Queue) wakeUp() { signal(q.wake) }

func signal(c chan struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
