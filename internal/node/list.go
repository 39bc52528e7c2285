package node

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/belfry-cron/belfry/db"
)

// Member is a node as the others see it.
type Member struct {
	ID                  int64
	Name, Role, Version string
	StartedAt, SeenAt   time.Time
	// DeadAt is when it counts as dead unless it beats again.
	DeadAt time.Time
	// Overdue is true once it has missed two heartbeats.
	Overdue bool
	// Silent is true once half of its timeout has passed without a heartbeat.
	Silent, Self bool
}

// Members returns every node that has not left or been evicted, oldest first.
func (n *Node) Members(ctx context.Context) ([]Member, error) {
	rows, err := n.DB.ListNodes(ctx)
	if err != nil {
		return nil, fmt.Errorf("list nodes: %w", err)
	}
	members := make([]Member, len(rows))
	for i, r := range rows {
		silence := n.DB.Now().Sub(r.SeenAt)
		timeout := r.ExpiresAt.Sub(r.SeenAt)
		members[i] = Member{
			ID: r.ID, Name: r.Name, Role: r.Role, Version: r.Version,
			StartedAt: r.StartedAt, SeenAt: r.SeenAt, DeadAt: r.ExpiresAt,
			Overdue: IsOverdue(r, n.DB.Now()), Silent: silence > timeout/2, Self: r.ID == n.Membership().ID,
		}
	}
	return members, nil
}

// IsOverdue reports whether a node has missed two heartbeats.
func IsOverdue(row db.BelfryNode, now time.Time) bool {
	return now.Sub(row.SeenAt) > 2*beatInterval(row.ExpiresAt.Sub(row.SeenAt))
}

// StartedBy returns the index of the member that started some work, or -1. A restarted
// container keeps its name, so the time of the start tells the two nodes apart.
func StartedBy(members []Member, name string, started time.Time) int {
	for i, m := range slices.Backward(members) {
		if m.Name == name && !m.StartedAt.After(started) {
			return i
		}
	}
	return -1
}
