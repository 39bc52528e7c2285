// Package dbcopy copies all of Belfry's records into an empty database of either
// engine. It takes tables and columns from the schemas, and only reads the source.
package dbcopy

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/belfry-cron/belfry/db"
)

// A batch is written in one transaction, and is all that a copy holds in memory.
const (
	batchRows  = 5000
	batchBytes = 4 << 20
)

// ErrCutOff wraps an error that left the target with part of the records.
var ErrCutOff = errors.New("the copy was cut off")

// Stage is a pass over all rows.
type Stage string

// The stages, in their order.
const (
	Copying   Stage = "copying"
	Verifying Stage = "verifying"
)

// Progress counts the rows of all tables that a stage has dealt with.
type Progress struct {
	Stage       Stage
	Table       string
	Done, Total int64
}

// Report tells of a finished copy.
type Report struct {
	Tables int
	Rows   int64
	// LeftOut has the source's tables that are named like Belfry's, but are not.
	LeftOut []string
}

// copier is one copy that has passed the checks.
type copier struct {
	source, target *db.DB
	targetLock     db.LiveLock
	// nextNodeID is the source's. It shows a node that came and went.
	nextNodeID int64
	progress   Progress
	show       func(Progress)
}

// Copy copies and verifies, and calls show after each batch. Until it has succeeded, no
// node opens the target. A target that holds an unfinished copy is emptied first.
func Copy(ctx context.Context, source, target *db.DB, show func(Progress)) (Report, error) {
	if source.Address.String() == target.Address.String() {
		return Report{}, fmt.Errorf("%s is the database that is to be copied; name another", target.Address)
	}
	nextNodeID, err := checkSource(ctx, source)
	if err != nil {
		return Report{}, err
	}
	lock, err := target.TryLock(ctx, "belfry.copy", time.Hour)
	if errors.Is(err, db.ErrLockHeld) {
		return Report{}, fmt.Errorf("another copy is writing to %s", target.Address)
	}
	if err != nil {
		return Report{}, fmt.Errorf("lock %s: %w", target.Address, err)
	}
	defer lock.Release(context.WithoutCancel(ctx))
	if err := checkTarget(ctx, target); err != nil {
		return Report{}, err
	}
	c := &copier{source: source, target: target, targetLock: lock, nextNodeID: nextNodeID, show: show}
	report, err := c.run(ctx)
	if err != nil {
		return Report{}, fmt.Errorf("%w: %w", ErrCutOff, err)
	}
	return report, nil
}

func (c *copier) run(ctx context.Context) (Report, error) {
	if err := c.prepareTarget(ctx); err != nil {
		return Report{}, err
	}
	tables, leftOut, err := commonTables(ctx, c.source, c.target)
	if err != nil {
		return Report{}, err
	}
	var total int64
	for _, table := range tables {
		rows, err := c.source.CountRows(ctx, table.Name)
		if err != nil {
			return Report{}, fmt.Errorf("count the rows of %s: %w", table.Name, err)
		}
		total += rows
	}

	c.progress = Progress{Stage: Copying, Total: total}
	copied := make([]checksum, len(tables))
	for i, table := range tables {
		if copied[i], err = c.copyTable(ctx, table); err != nil {
			return Report{}, fmt.Errorf("copy %s: %w", table.Name, err)
		}
	}
	c.progress = Progress{Stage: Verifying, Total: c.progress.Done}
	for i, table := range tables {
		if err := c.verifyTable(ctx, table, copied[i]); err != nil {
			return Report{}, fmt.Errorf("verify %s: %w", table.Name, err)
		}
	}
	if err := c.checkStillAlone(ctx); err != nil {
		return Report{}, err
	}
	return Report{Tables: len(tables), Rows: c.progress.Total, LeftOut: leftOut}, c.target.FinishCopy(ctx)
}

func (c *copier) prepareTarget(ctx context.Context) error {
	_, err := c.target.Pending(ctx)
	startsAgain := errors.Is(err, db.ErrUnfinishedCopy)
	if err := c.target.BeginCopy(ctx); err != nil {
		return err
	}
	if !startsAgain {
		// A node may have joined the target just before it was marked.
		return checkEmpty(ctx, c.target)
	}
	tables, err := unseededTables(ctx, c.target)
	if err != nil {
		return err
	}
	for _, table := range tables {
		if err := c.target.EmptyTable(ctx, table.Name); err != nil {
			return fmt.Errorf("remove the earlier copy from %s: %w", table.Name, err)
		}
	}
	return nil
}

// copyTable returns the checksum of what it has read.
func (c *copier) copyTable(ctx context.Context, table db.Table) (checksum, error) {
	var sum checksum
	// The source's rows take the place of those that a migration has put there.
	if err := c.target.EmptyTable(ctx, table.Name); err != nil {
		return sum, err
	}
	var batch [][]db.Cell
	size := 0
	flush := func() error {
		if len(batch) == 0 {
			return nil
		}
		if err := c.target.InsertRows(ctx, table, batch); err != nil {
			return fmt.Errorf("write to %s: %w", c.target.Address, err)
		}
		rows := len(batch)
		batch = nil
		size = 0
		return c.advance(ctx, table, rows)
	}
	err := c.source.EachRow(ctx, table, func(row []db.Cell) error {
		size += sum.add(row)
		batch = append(batch, row)
		if len(batch) < batchRows && size < batchBytes {
			return nil
		}
		return flush()
	})
	if err != nil {
		return sum, err
	}
	if err := flush(); err != nil {
		return sum, err
	}
	// Ids of removed rows are in links, logs and idempotency keys, and must not come again.
	nextID, err := c.source.NextID(ctx, table.Name)
	if err != nil || nextID == 1 {
		return sum, err
	}
	return sum, c.target.SetNextID(ctx, table.Name, nextID)
}

// advance reports on some more rows, and stops a copy that is no longer alone.
func (c *copier) advance(ctx context.Context, table db.Table, rows int) error {
	c.progress.Table = table.Name
	c.progress.Done += int64(rows)
	c.progress.Total = max(c.progress.Total, c.progress.Done)
	c.show(c.progress)
	return c.checkStillAlone(ctx)
}
