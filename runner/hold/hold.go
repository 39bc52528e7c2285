// Package hold stops all new work on every node, for a deploy or a restore.
//
// During a hold no run starts unless it is forced, and no job but Belfry's own
// alerts. Jobs are still accepted and due times stay due. A trigger is skipped,
// and made up after the release. The end of a hold replaces every pool's workers.
package hold

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/belfry-cron/belfry/internal/holdstate"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/task"
)

// DefaultLength is how long a hold lasts unless its request says otherwise.
const DefaultLength = time.Hour

// The sizes of the columns.
const (
	maxWho    = 255
	maxReason = 500
)

// Request asks for a hold.
type Request struct {
	// For is how long it lasts unless it is released: DefaultLength unless set.
	For         time.Duration
	Who, Reason string
}

// Hold is a hold that is on.
type Hold struct {
	Since time.Time `json:"since"`
	// Until is nil for one that does not expire.
	Until  *time.Time `json:"until"`
	Who    string     `json:"who"`
	Reason string     `json:"reason"`
}

// Control begins and ends the hold of a database.
type Control struct {
	node  *node.Node
	tasks *task.Set
	runs  *task.History
	jobs  *job.Queue
}

// New makes a node's Control.
//
// Deprecated: It is wiring, not API. Use Runner.Hold.
func New(n *node.Node, tasks *task.Set, runs *task.History, jobs *job.Queue) *Control {
	return &Control{node: n, tasks: tasks, runs: runs, jobs: jobs}
}

// Begin puts all work on hold, and does not wait for what is running. A hold that
// is already on then lasts for req.For from now, unless it is one that does not expire.
func (c *Control) Begin(ctx context.Context, req Request) (Hold, error) {
	if req.For < 0 {
		return Hold{}, fmt.Errorf("a hold lasts longer than 0, not %s", req.For)
	}
	who := c.node.Secrets.Summary(req.Who, maxWho)
	reason := c.node.Secrets.Summary(req.Reason, maxReason)
	state, err := c.node.Hold.Change(ctx, func(s *holdstate.State, now time.Time) {
		until := now.Add(cmp.Or(req.For, DefaultLength)).Truncate(time.Microsecond)
		s.Hold(now, &until, who, reason)
	})
	if err != nil {
		return Hold{}, fmt.Errorf("begin the hold: %w", err)
	}
	return holdOf(state), nil
}

// Release ends the hold, and reports whether there was one.
func (c *Control) Release(ctx context.Context) (released bool, err error) {
	_, err = c.node.Hold.Change(ctx, func(s *holdstate.State, now time.Time) {
		released = s.Held
		if s.Held {
			s.Held = false
			s.HeldUntil = &now
		}
	})
	if err != nil {
		return false, fmt.Errorf("release the hold: %w", err)
	}
	return released, nil
}

// Current returns the hold that is on, or nil.
func (c *Control) Current(ctx context.Context) (*Hold, error) {
	state, err := c.node.Hold.Read(ctx, c.node.DB.Queries)
	if err != nil || !state.IsHeld(c.node.DB.Now()) {
		return nil, err
	}
	return new(holdOf(state)), nil
}

func holdOf(s holdstate.State) Hold {
	return Hold{Since: *s.HeldSince, Until: s.HeldUntil, Who: s.HeldBy, Reason: s.HoldReason}
}
