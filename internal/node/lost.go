package node

import (
	"context"
	"fmt"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/event"
)

const (
	// lostNodesKept is how long a node that was declared dead is remembered.
	lostNodesKept = 24 * time.Hour
	// maxLostNodes bounds the list when a node crashes again and again.
	maxLostNodes = 100
)

// Lost returns the nodes that were declared dead in the last day, latest first. DeadAt is when that happened.
func (n *Node) Lost(ctx context.Context) ([]Member, error) {
	rows, err := n.DB.ListLostNodes(ctx, db.ListLostNodesParams{LostAt: n.DB.Now().Add(-lostNodesKept), Limit: maxLostNodes})
	if err != nil {
		return nil, fmt.Errorf("list dead nodes: %w", err)
	}
	lost := make([]Member, len(rows))
	for i, r := range rows {
		lost[i] = Member{
			ID: r.NodeID, Name: r.Name, Role: r.Role, Version: r.Version,
			StartedAt: r.StartedAt, SeenAt: r.SeenAt, DeadAt: r.LostAt, Overdue: true, Silent: true,
		}
	}
	return lost, nil
}

// declareDead moves a node to the lost ones, unless it has beaten again or another node was first.
func (n *Node) declareDead(ctx context.Context, other db.BelfryNode, now time.Time) (declared bool, err error) {
	err = n.DB.Tx(ctx, func(tx *db.Tx) error {
		deleted, err := tx.DeleteSilentNode(ctx, db.DeleteSilentNodeParams{ID: other.ID, ExpiresAt: now})
		declared = deleted > 0
		if err != nil || !declared {
			return err
		}
		if isServing(other) {
			if err := event.Write(ctx, tx, event.NodeLost{Name: other.Name, Silent: now.Sub(other.SeenAt)}); err != nil {
				return err
			}
		}
		return tx.SaveLostNode(ctx, db.SaveLostNodeParams{
			NodeID: other.ID, Name: other.Name, Role: other.Role, Version: other.Version,
			StartedAt: other.StartedAt, SeenAt: other.SeenAt, LostAt: now,
		})
	})
	return declared, err
}

func (n *Node) forgetLost(ctx context.Context) error {
	if err := n.DB.DeleteOldLostNodes(ctx, n.DB.Now().Add(-lostNodesKept)); err != nil {
		return fmt.Errorf("remove old dead nodes: %w", err)
	}
	return nil
}
