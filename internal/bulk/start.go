package bulk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/runner/task"
)

const pollInterval = 2 * time.Second

var (
	// ErrStarted says that an action is not waiting for its Start.
	ErrStarted = errors.New("the action has already been started")
	// ErrLeft says that this node has left an action to the others.
	ErrLeft = errors.New("this node is shutting down, and another will finish the action")
)

// Result is how an action ended.
type Result struct {
	Action
	// Tickets has the runs that retry parked items.
	Tickets []*task.Ticket
}

// Work is this node's work on an action.
type Work struct {
	done   chan struct{}
	result Result
	err    error
}

// Wait returns when this node has stopped working, or with ctx's error. The work goes on without ctx.
func (w *Work) Wait(ctx context.Context) (Result, error) {
	select {
	case <-w.done:
		return w.result, w.err
	case <-ctx.Done():
		return Result{}, ctx.Err()
	}
}

// Do counts, starts and waits, for a request that needs no confirmation.
func (a *Actions) Do(ctx context.Context, who string, req Request) (Result, error) {
	action, err := a.Count(ctx, who, req)
	if err != nil {
		return Result{}, err
	}
	work, err := a.Start(ctx, nil, action.ID, who)
	if err != nil {
		return Result{}, err
	}
	return work.Wait(ctx)
}

// Start begins a counted action on this node. Once stop is closed, or the
// runner is, the node finishes its batch and leaves the rest to another.
func (a *Actions) Start(ctx context.Context, stop <-chan struct{}, id int64, who string) (*Work, error) {
	nodeID := a.node.Membership().ID
	params := db.StartBulkActionParams{ID: id, Who: who, NodeID: nodeID, UpdatedAt: a.node.DB.Now()}
	// A hang-up between the commit and its answer would leave the action with no worker.
	started, err := a.node.DB.StartBulkAction(context.WithoutCancel(ctx), params)
	if err != nil {
		return nil, fmt.Errorf("start bulk action %d: %w", id, err)
	}
	if started == 0 {
		return nil, ErrStarted
	}
	return a.launch(stop, id, nodeID), nil
}

// Resume takes over the running actions that no live node works on. stop is as for Start.
func (a *Actions) Resume(ctx context.Context, stop <-chan struct{}) ([]*Work, error) {
	if a.isStopping(stop) {
		return nil, nil
	}
	running, err := a.Running(ctx)
	if err != nil || len(running) == 0 {
		return nil, err
	}
	members, err := a.node.Members(ctx)
	if err != nil {
		return nil, err
	}
	now := a.node.DB.Now()
	nodeID := a.node.Membership().ID
	var resumed []*Work
	for _, action := range running {
		hasIt := func(m node.Member) bool { return m.ID == action.nodeID && !m.Self && now.Before(m.DeadAt) }
		if a.isWorkingOn(action.ID) || slices.ContainsFunc(members, hasIt) {
			continue
		}
		taken, err := a.node.DB.HandOverBulkAction(ctx, db.HandOverBulkActionParams{
			ID: action.ID, FromNodeID: action.nodeID, ToNodeID: nodeID, UpdatedAt: now,
		})
		if err != nil {
			return resumed, fmt.Errorf("resume bulk action %d: %w", action.ID, err)
		}
		if taken > 0 {
			resumed = append(resumed, a.launch(stop, action.ID, nodeID))
		}
	}
	return resumed, nil
}

// Serve resumes actions until ctx ends.
func (a *Actions) Serve(ctx context.Context) {
	a.node.Every(ctx, pollInterval, "resuming bulk actions", func(ctx context.Context) error {
		_, err := a.Resume(ctx, ctx.Done())
		return err
	})
}

// Tick resumes actions and waits for their end.
func (a *Actions) Tick(ctx context.Context) error {
	resumed, err := a.Resume(ctx, ctx.Done())
	for _, work := range resumed {
		// The worker has logged its error.
		result, _ := work.Wait(ctx)
		for _, ticket := range result.Tickets {
			_, waitErr := ticket.Wait(ctx)
			err = errors.Join(err, waitErr)
		}
	}
	return err
}

func (a *Actions) isWorkingOn(id int64) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.working[id] != nil
}

func (a *Actions) isStopping(stop <-chan struct{}) bool {
	select {
	case <-stop:
		return true
	default:
		return a.closing.Err() != nil
	}
}

// launch starts a worker for an action that this node has, unless there is one.
func (a *Actions) launch(stop <-chan struct{}, id, nodeID int64) *Work {
	a.mu.Lock()
	defer a.mu.Unlock()
	if work := a.working[id]; work != nil {
		return work
	}
	work := &Work{done: make(chan struct{})}
	if a.closing.Err() != nil {
		work.err = ErrLeft
		close(work.done)
		return work
	}
	a.working[id] = work
	a.workers.Go(func() {
		w := &worker{Actions: a, id: id, nodeID: nodeID, stop: stop}
		work.result, work.err = w.run(a.aborted)
		a.mu.Lock()
		delete(a.working, id)
		a.mu.Unlock()
		close(work.done)
	})
	return work
}
