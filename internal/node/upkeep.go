package node

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

// Upkeep is the background work that one part of a runner needs. Handing it to the node
// keeps it out of that part's public API. Any field may be nil.
type Upkeep struct {
	// Recover cleans up what belongs to no node.
	Recover func(context.Context) error
	// Watch rings for trouble that only the passing of time shows. Only serving and ticking nodes call it.
	Watch func(context.Context) error
	// Clean removes what is old.
	Clean func(context.Context, *Cleaning) error
	// Drain refuses new work and waits for the live work, which it cancels when ctx ends.
	Drain func(context.Context)
}

// AddUpkeep adds a part's upkeep, while the runner is being opened.
func (n *Node) AddUpkeep(part Upkeep) { n.upkeep = append(n.upkeep, part) }

// Recover goes through the parts in reverse order, so that runs have ended before
// their locks are freed.
func (n *Node) Recover(ctx context.Context) (err error) {
	for _, part := range slices.Backward(n.upkeep) {
		if part.Recover != nil {
			err = errors.Join(err, part.Recover(ctx))
		}
	}
	return err
}

// Watch goes through the parts, also after an error.
func (n *Node) Watch(ctx context.Context) (err error) {
	for _, part := range n.upkeep {
		if part.Watch != nil {
			err = errors.Join(err, part.Watch(ctx))
		}
	}
	return err
}

// Clean removes what ended before a time. Every part gets at least a batch,
// also after an error and once limit has passed.
func (n *Node) Clean(ctx context.Context, before time.Time, limit time.Duration) (err error) {
	cleaning := &Cleaning{Before: before, deadline: time.Now().Add(limit), restedAt: time.Now()}
	err = n.forgetLost(ctx)
	for _, part := range n.upkeep {
		if part.Clean != nil {
			err = errors.Join(err, part.Clean(ctx, cleaning))
		}
	}
	return err
}

// Drain drains the parts side by side.
func (n *Node) Drain(ctx context.Context) {
	var parts sync.WaitGroup
	for _, part := range n.upkeep {
		if part.Drain != nil {
			parts.Go(func() { part.Drain(ctx) })
		}
	}
	parts.Wait()
}
