package node

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/process"
)

// CutOff says what becomes of a node's work when its heartbeats stop getting through.
type CutOff string

// The rules. Auto and Stop both stop the work of a frozen process.
const (
	// Auto stops it if a node on another link has been seen lately, since that one may still reach the database.
	Auto     CutOff = "auto"
	Stop     CutOff = "stop"
	Continue CutOff = "continue"
)

// ErrCutOff ends the Membership of a node that others may be about to take for dead.
var ErrCutOff = process.ErrLapsed

var errStopped = errors.New("this node has stopped")

// rivalMemory is for how many timeouts a node on another link still counts after it has gone: it may only be restarting.
const rivalMemory = 10

// linkOf is the same for the processes that reach the database from one host by one address, and so lose it together.
func linkOf(host string, address db.Address) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(host+" "+address.String())))
}

// grace is the time from TERM to KILL, and from KILL to the end of the timeout.
func (n *Node) grace() time.Duration { return min(n.Timeout/10, 5*time.Second) }

// leaseTime is how long work may go on after a heartbeat was sent.
func (n *Node) leaseTime() time.Duration { return n.Timeout - 2*n.grace() }

func (n *Node) currentLease() *process.Lease { return process.LeaseOf(n.Membership().Context) }

// beginMembership starts one for a row whose heartbeat was sent at a time.
func (n *Node) beginMembership(id int64, sent time.Time) {
	grace := n.grace()
	if n.onCutOff == Continue {
		grace = 0
	}
	ctx := process.NewLease(sent.Add(n.leaseTime()), grace).Context()
	context.AfterFunc(ctx, func() {
		if errors.Is(context.Cause(ctx), ErrCutOff) {
			n.Log.Error("this node could not renew its heartbeat in time; stopping its work", "on_cut_off", n.onCutOff)
		}
	})
	n.mu.Lock()
	defer n.mu.Unlock()
	n.membership = Membership{ID: id, Context: ctx}
}

// renewMembership follows a heartbeat that found this node's row. What a lapse has stopped stays stopped.
func (n *Node) renewMembership(sent time.Time) {
	lease := n.currentLease()
	lease.Renew(sent.Add(n.leaseTime()))
	if lease.Err() != nil {
		n.Log.Info("this node takes work again")
		n.beginMembership(n.Membership().ID, sent)
	}
}

// LiveMembership is the Membership under which to take new work. If the current one is overdue or has ended, it beats first.
func (n *Node) LiveMembership(ctx context.Context) (Membership, error) {
	holds := func() bool {
		lease := n.currentLease()
		return lease.Err() == nil && lease.Left() > 0
	}
	for !holds() {
		if err := n.beatUnless(ctx, holds); err != nil {
			return Membership{}, fmt.Errorf("renew this node's heartbeat: %w", err)
		}
	}
	return n.Membership(), nil
}

// lookForRivals decides whether the work would outlast an outage that began now. A busy SQLite file is busy for all.
func (n *Node) lookForRivals(ctx context.Context) error {
	if n.onCutOff != Auto || n.DB.Address.Engine != db.MySQL {
		n.outlastsOutage.Store(n.onCutOff != Stop)
		return nil
	}
	rivals, err := n.DB.Heartbeat.CountNodesOnOtherLinks(ctx, n.link)
	if err != nil {
		return fmt.Errorf("look for other nodes: %w", err)
	}
	if rivals > 0 {
		n.rivalSeenAt = time.Now()
	}
	n.outlastsOutage.Store(time.Since(n.rivalSeenAt)/rivalMemory > n.Timeout)
	return nil
}

// extendLease keeps half a lease ahead of work that outlasts an outage. While heartbeats get through, it adds nothing.
func (n *Node) extendLease() {
	if n.outlastsOutage.Load() {
		n.currentLease().Renew(time.Now().Add(n.leaseTime() / 2))
	}
}

// keepExtending does not wait for a heartbeat that hangs. An overdue lease does: the node has been frozen or suspended.
func (n *Node) keepExtending(ctx context.Context) {
	n.Every(ctx, n.leaseTime()/8, "extending the lease", func(context.Context) error {
		if n.currentLease().Left() > 0 {
			n.extendLease()
		}
		return nil
	})
}
