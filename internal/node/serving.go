package node

import (
	"context"
	"fmt"

	"github.com/belfry-cron/belfry/db"
)

// MarkServing makes this a node whose death rings the bell. It may be called
// again and again: it writes once for each Membership.
func (n *Node) MarkServing(ctx context.Context) error {
	id := n.Membership().ID
	if n.markedServing.Load() == id {
		return nil
	}
	if err := n.DB.MarkNodeServing(ctx, id); err != nil {
		return fmt.Errorf("mark this node as serving: %w", err)
	}
	n.markedServing.Store(id)
	return nil
}

// isServing goes by the role too, for a node of the first release.
func isServing(row db.BelfryNode) bool { return row.Serving || row.Role == "serve" }
