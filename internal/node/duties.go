package node

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

// Duties is the upkeep that one part of a runner needs. Handing it to the node
// keeps it out of that part's public API. Any field may be nil.
type Duties struct {
	// Recover cleans up what belongs to no node.
	Recover func(context.Context) error
	// Clean removes what is old.
	Clean func(context.Context, *Cleaning) error
	// Drain refuses new work and waits for the live work, which it cancels when ctx ends.
	Drain func(context.Context)
}

// Assign adds duties, while the runner is being opened.
func (n *Node) Assign(d Duties) { n.duties = append(n.duties, d) }

// Recover goes through the parts in reverse order, so that runs have ended before
// their locks are freed.
func (n *Node) Recover(ctx context.Context) (err error) {
	for _, d := range slices.Backward(n.duties) {
		if d.Recover != nil {
			err = errors.Join(err, d.Recover(ctx))
		}
	}
	return err
}

// Clean removes what ended before a time. Every part gets at least a batch,
// also after an error and once limit has passed.
func (n *Node) Clean(ctx context.Context, before time.Time, limit time.Duration) (err error) {
	cleaning := &Cleaning{Before: before, deadline: time.Now().Add(limit), restedAt: time.Now()}
	for _, d := range n.duties {
		if d.Clean != nil {
			err = errors.Join(err, d.Clean(ctx, cleaning))
		}
	}
	return err
}

// Drain drains the parts side by side.
func (n *Node) Drain(ctx context.Context) {
	var parts sync.WaitGroup
	for _, d := range n.duties {
		if d.Drain != nil {
			parts.Go(func() { d.Drain(ctx) })
		}
	}
	parts.Wait()
}
