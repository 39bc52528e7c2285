package node

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/belfry-cron/belfry/db"
)

// BeatInterval is the time between two heartbeats.
func (n *Node) BeatInterval() time.Duration { return beatInterval(n.Timeout) }

func beatInterval(timeout time.Duration) time.Duration { return min(timeout/5, 5*time.Second) }

// Run beats until ctx ends.
func (n *Node) Run(ctx context.Context) {
	var extending sync.WaitGroup
	extending.Go(func() { n.keepExtending(ctx) })
	n.Every(ctx, n.BeatInterval(), "heartbeat", n.Beat)
	extending.Wait()
	n.currentLease().End(errStopped)
}

// Every calls round at each interval until ctx ends. An outage is logged when
// it starts and when it ends.
func (n *Node) Every(ctx context.Context, interval time.Duration, what string, round func(context.Context) error) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for failing := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		err := round(ctx)
		switch {
		case ctx.Err() != nil:
			return
		case err != nil && !failing:
			n.Log.Error(what+" failed", "error", err)
		case err == nil && failing:
			n.Log.Info(what + " works again")
		}
		failing = err != nil
	}
}

// Beat says that this node is alive. If it was evicted meanwhile, its Membership
// ends and a new one begins.
func (n *Node) Beat(ctx context.Context) error {
	return n.beatUnless(ctx, func() bool { return false })
}

// beatUnless waits for the heartbeat that is under way, which may make another needless.
func (n *Node) beatUnless(ctx context.Context, needless func() bool) error {
	select {
	case n.beating <- struct{}{}:
		defer func() { <-n.beating }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if needless() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, max(2*n.BeatInterval(), 5*time.Second))
	defer cancel()
	if err := n.beat(ctx); err != nil {
		n.lastBeat = time.Time{}
		n.extendLease()
		return err
	}
	n.connectedUntil = n.DB.Now()
	previous := n.lastBeat
	n.lastBeat = time.Now()
	// What kept this node from beating may have kept the others from it too.
	if n.lastBeat.Sub(previous) > n.Timeout*3/5 {
		n.connectedSince = n.DB.Now()
	}
	return nil
}

func (n *Node) beat(ctx context.Context) error {
	if err := n.DB.SyncClock(ctx); err != nil {
		return fmt.Errorf("read the database's clock: %w", err)
	}
	if err := n.lookForRivals(ctx); err != nil {
		return err
	}
	sent := time.Now()
	now := n.DB.Now()
	found, err := n.DB.Heartbeat.BeatNode(ctx, db.BeatNodeParams{
		ID: n.Membership().ID, SeenAt: now, ExpiresAt: now.Add(n.Timeout),
	})
	if err != nil {
		return err
	}
	if found > 0 {
		n.renewMembership(sent)
		return nil
	}
	n.Log.Error("this node was declared dead; cancelling its work")
	n.currentLease().End(ErrEvicted)
	return n.register(ctx)
}

// Evict removes the nodes that were silent for their whole timeout while the
// database was reachable. Each package then recovers what belongs to
// no node.
func (n *Node) Evict(ctx context.Context) error {
	if err := n.Beat(ctx); err != nil {
		return err
	}
	n.beating <- struct{}{}
	connectedSince := n.connectedSince
	now := n.connectedUntil
	<-n.beating
	nodes, err := n.DB.ListNodes(ctx)
	if err != nil {
		return fmt.Errorf("list nodes: %w", err)
	}
	for _, other := range nodes {
		timeout := other.ExpiresAt.Sub(other.SeenAt)
		if other.ID == n.Membership().ID || now.Before(other.ExpiresAt) || now.Sub(connectedSince) < timeout {
			continue
		}
		evicted, err := n.declareDead(ctx, other, now)
		if err != nil {
			return fmt.Errorf("evict node %s: %w", other.Name, err)
		}
		if evicted {
			n.Log.Warn("node is dead", "node", other.Name, "last_seen", other.SeenAt)
		}
	}
	return nil
}
