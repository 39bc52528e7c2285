package chain

import (
	"context"
	"fmt"
	"slices"

	"github.com/belfry-cron/belfry/db"
)

// Stored returns the links that are in force on every node.
func Stored(ctx context.Context, q *db.Queries) (Graph, error) {
	links, err := q.ListChainLinks(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the links of chains: %w", err)
	}
	g := Graph{}
	for _, link := range links {
		g[link.Task] = append(g[link.Task], link.AfterTask)
	}
	return g, nil
}

// Publish stores the links of each task in g, in place of those it had.
func Publish(ctx context.Context, database *db.DB, g Graph) error {
	return store(ctx, database, g, func(stored []string, name string) bool {
		return !slices.Equal(stored, slices.Sorted(slices.Values(g[name])))
	})
}

// Register is Publish for a process whose file may be out of date. It leaves alone each task that has links.
func Register(ctx context.Context, database *db.DB, g Graph) error {
	return store(ctx, database, g, func(stored []string, name string) bool { return len(stored) == 0 && len(g[name]) > 0 })
}

func store(ctx context.Context, database *db.DB, g Graph, isOutdated func(stored []string, name string) bool) error {
	if len(g) == 0 {
		return nil
	}
	stored, err := Stored(ctx, database.Queries)
	if err != nil {
		return err
	}
	for name, after := range g {
		if !isOutdated(stored[name], name) {
			continue
		}
		if err := database.Tx(ctx, func(tx *db.Tx) error { return replaceLinks(ctx, tx, name, after) }); err != nil {
			return fmt.Errorf("store what %s starts after: %w", name, err)
		}
	}
	return nil
}

// Unlink takes a task out of its chain, with the dates for which it is due.
func Unlink(ctx context.Context, tx *db.Tx, name string) error {
	return replaceLinks(ctx, tx, name, nil)
}

func replaceLinks(ctx context.Context, tx *db.Tx, name string, after []string) error {
	if err := tx.LockTask(ctx, name); err != nil {
		return err
	}
	if err := tx.DeleteChainLinks(ctx, name); err != nil {
		return err
	}
	if len(after) == 0 {
		return tx.DeleteChainDates(ctx, name)
	}
	for _, before := range after {
		if err := tx.InsertChainLink(ctx, db.InsertChainLinkParams{Task: name, AfterTask: before}); err != nil {
			return err
		}
	}
	return nil
}
