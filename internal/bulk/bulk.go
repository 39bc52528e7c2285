// Package bulk applies a person's action to jobs or parked items, however many.
//
// An action is a row, and passes through these states:
//
//	counting → counted → running → ended
//
// Count stores the ids of the records that match, in batches, so the action
// applies to what was counted and to nothing that arrives later. Start gives
// the row to this node, which takes one batch after another. The transaction
// that changes records also adds their ids to the action's audit entry, and
// fails unless the node still has the row. So when a node stops or dies, any
// other can Resume the action, and no record is changed twice.
package bulk

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/task"
)

const (
	// BatchSize is how many records an action changes at a time.
	BatchSize = 200
	// keptFor is how long an open question and the report of an ended action are kept.
	keptFor    = 24 * time.Hour
	cleanBatch = 100
)

// ErrNotFound says that no action has an id, or that it has been removed.
var ErrNotFound = errors.New("no such bulk action")

// Actions is one node's access to the bulk actions of all nodes.
type Actions struct {
	node     *node.Node
	audit    *audit.Log
	jobs     *job.Queue
	failures *failure.Book
	tasks    *task.Set

	// closing ends when the runner begins to close, and aborted when it can wait no longer.
	closing, aborted context.Context
	close, abort     context.CancelFunc
	workers          sync.WaitGroup

	mu      sync.Mutex
	working map[int64]*Work
}

// New is for package runner.
func New(n *node.Node, jobs *job.Queue, failures *failure.Book, tasks *task.Set) *Actions {
	a := &Actions{node: n, audit: audit.OfNode(n), jobs: jobs, failures: failures, tasks: tasks, working: map[int64]*Work{}}
	a.closing, a.close = context.WithCancel(context.Background())
	a.aborted, a.abort = context.WithCancel(context.Background())
	n.AddUpkeep(node.Upkeep{Clean: a.removeOld, Drain: a.drain})
	return a
}

// Holder is embedded by the Runner. Of reaches through it, and programs outside this module cannot.
type Holder struct{ actions *Actions }

// Hold returns a Holder of a.
func Hold(a *Actions) Holder { return Holder{a} }

func (h Holder) heldActions() *Actions { return h.actions }

// Of returns the Actions of a runner.
func Of(runner interface{ heldActions() *Actions }) *Actions { return runner.heldActions() }

// Get returns an action as it stands.
func (a *Actions) Get(ctx context.Context, id int64) (Action, error) {
	row, err := a.node.DB.GetBulkAction(ctx, id)
	if errors.Is(err, sql.ErrNoRows) {
		return Action{}, ErrNotFound
	}
	if err != nil {
		return Action{}, fmt.Errorf("read bulk action %d: %w", id, err)
	}
	return actionOf(row)
}

// Running returns the actions that have started and not ended, oldest first.
func (a *Actions) Running(ctx context.Context) ([]Action, error) {
	rows, err := a.node.DB.ListRunningBulkActions(ctx)
	if err != nil {
		return nil, fmt.Errorf("list bulk actions: %w", err)
	}
	actions := make([]Action, len(rows))
	for i, row := range rows {
		if actions[i], err = actionOf(row); err != nil {
			return nil, err
		}
	}
	return actions, nil
}

// drain lets each action finish its batch, and leaves the rest to another node.
func (a *Actions) drain(ctx context.Context) {
	a.mu.Lock()
	a.close()
	a.mu.Unlock()
	defer context.AfterFunc(ctx, a.abort)()
	a.workers.Wait()
}

func (a *Actions) removeOld(ctx context.Context, c *node.Cleaning) error {
	before := a.node.DB.Now().Add(-keptFor)
	for {
		ids, err := a.node.DB.ListOldBulkActions(ctx, db.ListOldBulkActionsParams{UpdatedAt: before, Limit: cleanBatch})
		if err != nil {
			return fmt.Errorf("list old bulk actions: %w", err)
		}
		for _, id := range ids {
			if err := a.remove(ctx, id, before); err != nil {
				return fmt.Errorf("remove bulk action %d: %w", id, err)
			}
			if !c.Rest(ctx) {
				return nil
			}
		}
		if len(ids) < cleanBatch {
			return nil
		}
	}
}

func (a *Actions) remove(ctx context.Context, id int64, before time.Time) error {
	return a.node.DB.Tx(ctx, func(tx *db.Tx) error {
		removed, err := tx.DeleteOldBulkAction(ctx, db.DeleteOldBulkActionParams{ID: id, UpdatedAt: before})
		if err != nil || removed == 0 {
			return err
		}
		return tx.DeleteBulkBatches(ctx, id)
	})
}
