// Package reload lets one process ask every serving node to read its file again, and learn what came of it.
// The request is a number in the database, and each node stores its answer beside its id.
package reload

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/node"
)

// Role is that of the nodes that answer.
const Role = "serve"

const pollInterval = 100 * time.Millisecond

// Outcome is what became of a request on one node.
type Outcome int

// The outcomes.
const (
	Unanswered Outcome = iota
	Reloaded
	Refused
	// Gone is a node that stopped, or was declared dead, before it answered.
	Gone
)

// Answer is one node's outcome. Message has what it loaded, or the faults.
type Answer struct {
	Node    string
	Outcome Outcome
	Message string

	nodeID int64
}

// Ask makes every serving node reload, and waits up to limit for their answers.
func Ask(ctx context.Context, n *node.Node, limit time.Duration) ([]Answer, error) {
	deadline := time.Now().Add(limit)
	number, answers, err := request(ctx, n)
	if err != nil {
		return nil, fmt.Errorf("ask the nodes to reload: %w", err)
	}
	for evictedAt := (time.Time{}); ; {
		// Where no other node is left, nobody else would find out that one is dead.
		if time.Since(evictedAt) > n.BeatInterval() {
			evictedAt = time.Now()
			if err := n.Evict(ctx); err != nil {
				return nil, err
			}
		}
		if err := collect(ctx, n, number, answers); err != nil {
			return nil, fmt.Errorf("read the nodes' answers: %w", err)
		}
		waiting := slices.ContainsFunc(answers, func(a Answer) bool { return a.Outcome == Unanswered })
		if !waiting || time.Now().After(deadline) {
			return answers, nil
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pollInterval):
		}
	}
}

// request returns the new request's number, and an empty answer for each serving node.
func request(ctx context.Context, n *node.Node) (number int64, answers []Answer, err error) {
	err = n.DB.Tx(ctx, func(tx *db.Tx) error {
		if err := tx.AskToReload(ctx, &tx.Now); err != nil {
			return err
		}
		row, err := tx.GetControl(ctx)
		number = row.Reloads
		return err
	})
	if err != nil {
		return 0, nil, err
	}
	members, err := n.Members(ctx)
	if err != nil {
		return 0, nil, err
	}
	for _, m := range members {
		if m.Role == Role {
			answers = append(answers, Answer{Node: m.Name, nodeID: m.ID})
		}
	}
	return number, answers, n.DB.DeleteReloadsOfGoneNodes(ctx)
}

// collect fills in the answers that have come. The answer to a later request counts too.
func collect(ctx context.Context, n *node.Node, number int64, answers []Answer) error {
	members, err := n.Members(ctx)
	if err != nil {
		return err
	}
	rows, err := n.DB.ListReloads(ctx, number)
	if err != nil {
		return err
	}
	for i := range answers {
		a := &answers[i]
		found := slices.IndexFunc(rows, func(row db.BelfryReload) bool { return row.NodeID == a.nodeID })
		switch {
		case a.Outcome != Unanswered:
		case found >= 0 && rows[found].Refused:
			a.Outcome = Refused
			a.Message = rows[found].Message
		case found >= 0:
			a.Outcome = Reloaded
			a.Message = rows[found].Message
		case !slices.ContainsFunc(members, func(m node.Member) bool { return m.ID == a.nodeID }):
			a.Outcome = Gone
		}
	}
	return nil
}
