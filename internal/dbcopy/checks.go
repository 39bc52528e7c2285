package dbcopy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belfry-cron/belfry/db"
)

const (
	nodesTable = "belfry_nodes"
	inboxTable = "belfry_inbox"
)

// checkSource refuses a source that cannot be copied now, and returns the id that its next node will get.
func checkSource(ctx context.Context, source *db.DB) (nextNodeID int64, err error) {
	if _, err := source.Pending(ctx); err != nil {
		return 0, err
	}
	tables, err := source.Tables(ctx)
	if err != nil {
		return 0, err
	}
	if indexOf(tables, nodesTable) < 0 {
		return 0, fmt.Errorf("%s has none of Belfry's tables, so there is nothing to copy", source.Address)
	}
	if nextNodeID, err = source.NextID(ctx, nodesTable); err != nil {
		return 0, fmt.Errorf("read %s: %w", source.Address, err)
	}
	return nextNodeID, checkNoNode(ctx, source)
}

func checkNoNode(ctx context.Context, source *db.DB) error {
	now := source.Now()
	nodes, err := source.ListLiveNodes(ctx, now)
	if err != nil {
		return fmt.Errorf("list the nodes of %s: %w", source.Address, err)
	}
	if len(nodes) == 0 {
		return nil
	}
	var names []string
	var wait time.Duration
	for _, n := range nodes {
		names = append(names, fmt.Sprintf("%s (%s)", n.Name, n.Role))
		wait = max(wait, n.ExpiresAt.Sub(now))
	}
	return fmt.Errorf("a node is alive on %s: %s. Stop every node first; one that was killed counts for %s more",
		source.Address, strings.Join(names, ", "), wait.Truncate(time.Second)+time.Second)
}

func checkTarget(ctx context.Context, target *db.DB) error {
	_, err := target.Pending(ctx)
	if errors.Is(err, db.ErrUnfinishedCopy) {
		return nil
	}
	if err != nil {
		return err
	}
	return checkEmpty(ctx, target)
}

// checkEmpty allows the application's tables, and Belfry's own as `belfry migrate` leaves them.
func checkEmpty(ctx context.Context, target *db.DB) error {
	tables, err := unseededTables(ctx, target)
	if err != nil {
		return err
	}
	for _, table := range tables {
		rows, err := target.CountRows(ctx, table.Name)
		if err != nil {
			return fmt.Errorf("read %s of %s: %w", table.Name, target.Address, err)
		}
		if rows > 0 {
			return fmt.Errorf("%s is not empty: %s has rows. Copy into a database that Belfry has not used",
				target.Address, table.Name)
		}
	}
	return nil
}

// unseededTables are those that are empty in a new database.
func unseededTables(ctx context.Context, database *db.DB) ([]db.Table, error) {
	seeded, err := db.SeededTables()
	if err != nil {
		return nil, err
	}
	tables, err := database.Tables(ctx)
	return slices.DeleteFunc(tables, func(t db.Table) bool { return seeded[t.Name] }), err
}

func (c *copier) checkStillAlone(ctx context.Context) error {
	if err := checkNoNode(ctx, c.source); err != nil {
		return err
	}
	nextNodeID, err := c.source.NextID(ctx, nodesTable)
	if err != nil {
		return fmt.Errorf("read %s: %w", c.source.Address, err)
	}
	if nextNodeID != c.nextNodeID {
		return fmt.Errorf("a node has used %s meanwhile. Stop whatever starts one, such as a cron line", c.source.Address)
	}
	if !c.targetLock.Held(ctx) {
		return fmt.Errorf("the lock on %s was lost", c.target.Address)
	}
	return nil
}

// commonTables returns the source's tables, with the kinds that their columns have in the target. Migrations
// only add tables and columns with defaults, so the rows of an older schema fit the current one.
func commonTables(ctx context.Context, source, target *db.DB) (tables []db.Table, leftOut []string, err error) {
	from, err := source.Tables(ctx)
	if err != nil {
		return nil, nil, err
	}
	to, err := target.Tables(ctx)
	if err != nil {
		return nil, nil, err
	}
	for _, table := range from {
		i := indexOf(to, table.Name)
		if i < 0 {
			leftOut = append(leftOut, table.Name)
			continue
		}
		for j, column := range table.Columns {
			k := slices.IndexFunc(to[i].Columns, func(c db.Column) bool { return c.Name == column.Name })
			if k < 0 {
				return nil, nil, fmt.Errorf("%s has the column %s, which is not Belfry's", table.Name, column.Name)
			}
			table.Columns[j] = to[i].Columns[k]
		}
		tables = append(tables, table)
	}
	// An application can write the inbox with no node alive, so that is verified last.
	if i := indexOf(tables, inboxTable); i >= 0 {
		tables = slices.Concat(tables[:i], tables[i+1:], tables[i:i+1])
	}
	return tables, leftOut, nil
}

func indexOf(tables []db.Table, name string) int {
	return slices.IndexFunc(tables, func(t db.Table) bool { return t.Name == name })
}
