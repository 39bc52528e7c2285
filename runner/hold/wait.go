package hold

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/naming"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/task"
)

const (
	pollInterval = 100 * time.Millisecond
	// maxListed bounds the runs, and the jobs of each type, that Busy lists.
	maxListed = 100
)

// ErrEnded says that the hold was released, or expired, while work was waited for.
var ErrEnded = errors.New("the hold has ended, so work may be starting again")

// Busy is the work that is still going, on any node.
type Busy struct {
	Runs []task.Run
	// Jobs has up to 100 of each type, and none of Belfry's own alerts.
	Jobs []job.Job
	// Backfills are forced, and so go on from day to day in spite of a hold.
	Backfills []task.BackfillState
	// OlderNodes names the nodes of a release that has no holds. They go on starting work.
	OlderNodes []string
}

// IsIdle reports that nothing is going.
func (b Busy) IsIdle() bool { return len(b.Runs)+len(b.Jobs)+len(b.Backfills)+len(b.OlderNodes) == 0 }

// Wait waits up to limit for the work that began before h, and returns what is still going. If that is idle,
// nothing runs on any node, and nothing but a forced run can start until the hold ends.
// The work of a node that has died is waited for until its timeout has passed.
func (c *Control) Wait(ctx context.Context, h Hold, limit time.Duration) (Busy, error) {
	deadline := time.Now().Add(limit)
	if err := c.awaitStarts(ctx); err != nil {
		return Busy{}, fmt.Errorf("wait for the work that was just starting: %w", err)
	}
	for recoveredAt := (time.Time{}); ; {
		busy, err := c.busyUnder(ctx, h)
		if err != nil || busy.IsIdle() || time.Now().After(deadline) {
			return busy, err
		}
		// Where no server runs, nobody else would end the work of a dead node.
		if time.Since(recoveredAt) > c.node.BeatInterval() {
			recoveredAt = time.Now()
			if err := errors.Join(c.node.Evict(ctx), c.node.Recover(ctx)); err != nil {
				return Busy{}, err
			}
		}
		select {
		case <-ctx.Done():
			return busy, ctx.Err()
		case <-time.After(pollInterval):
		}
	}
}

// awaitStarts takes the lock of each task and job type for a moment. A start that
// read "no hold" has committed by then, and any later one reads the hold.
func (c *Control) awaitStarts(ctx context.Context) error {
	database := c.node.DB
	tasks, err := database.ListTasks(ctx)
	if err != nil {
		return err
	}
	for _, t := range tasks {
		if err := database.LockTask(ctx, t.Name); err != nil {
			return err
		}
	}
	types, err := database.ListDefinedJobTypes(ctx)
	if err != nil {
		return err
	}
	for _, t := range types {
		err := database.Tx(ctx, func(tx *db.Tx) error {
			_, err := tx.LockJobType(ctx, t.ID)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// busyUnder reads the hold last, since what it has counted means nothing once the hold has ended.
func (c *Control) busyUnder(ctx context.Context, h Hold) (Busy, error) {
	busy, err := c.Busy(ctx)
	if err != nil {
		return busy, err
	}
	current, err := c.Current(ctx)
	if err == nil && (current == nil || !current.Since.Equal(h.Since)) {
		return busy, ErrEnded
	}
	return busy, err
}

// Busy returns the work that is going now.
func (c *Control) Busy(ctx context.Context) (busy Busy, err error) {
	// Nodes come first, since one that is gone can start nothing after the work has been listed.
	nodes, err := c.node.DB.ListNodes(ctx)
	if err != nil {
		return busy, fmt.Errorf("list nodes: %w", err)
	}
	for _, n := range nodes {
		// Only the first release stores no link.
		if n.Link == "" {
			busy.OlderNodes = append(busy.OlderNodes, n.Name)
		}
	}
	busy.Runs, err = c.runs.List(ctx, task.Filter{Status: task.Running, Limit: maxListed})
	if err != nil {
		return busy, err
	}
	backfills, err := c.tasks.Backfills(ctx)
	if err != nil {
		return busy, err
	}
	for _, b := range backfills {
		if b.Running && b.Forced {
			busy.Backfills = append(busy.Backfills, b)
		}
	}
	types, err := c.node.DB.ListJobTypes(ctx)
	if err != nil {
		return busy, fmt.Errorf("list job types: %w", err)
	}
	for _, t := range types {
		if t.Processing == 0 || strings.HasPrefix(t.Name, naming.Reserved) {
			continue
		}
		jobs, err := c.jobs.List(ctx, job.Filter{Type: t.Name, Status: job.Processing}, 0, maxListed)
		if err != nil {
			return busy, err
		}
		busy.Jobs = append(busy.Jobs, jobs...)
	}
	return busy, nil
}
