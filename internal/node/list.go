package node

import (
	"context"
	"fmt"
	"time"
)

// Member is a node as the others see it.
type Member struct {
	ID                  int64
	Name, Role, Version string
	StartedAt, SeenAt   time.Time
	// DeadAt is when it counts as dead unless it beats again.
	DeadAt time.Time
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
		members[i] = Member{
			ID: r.ID, Name: r.Name, Role: r.Role, Version: r.Version,
			StartedAt: r.StartedAt, SeenAt: r.SeenAt, DeadAt: r.ExpiresAt,
			Silent: n.DB.Now().Sub(r.SeenAt) > r.ExpiresAt.Sub(r.SeenAt)/2, Self: r.ID == n.Membership().ID,
		}
	}
	return members, nil
}
