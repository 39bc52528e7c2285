package failure

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/runner/action"
)

const (
	// A success that changes no record is not worth a commit of its own. It waits
	// for the next write, until so many have gathered or the first is this old.
	maxUnsaved    = 500
	maxUnsavedAge = time.Second

	cleanBatch = 1000
)

// attemptRows returns what Attempts will say of some results.
func (p *Pass) attemptRows(results ...Result) (rows []db.BelfryReportedItem) {
	secrets := p.book.node.Secrets
	now := p.book.node.DB.Now().UnixMicro()
	for _, r := range results {
		if p.policy.NoAttempts || r.Outcome.NotStarted {
			continue
		}
		outcome := p.Decide(r.ItemID, r.Outcome)
		rows = append(rows, db.BelfryReportedItem{
			Queue: p.queue, ItemID: []byte(r.ItemID), RunID: p.origin.RunID, EndedAt: now,
			Status: string(cmp.Or(outcome.Status, action.Skipped)), Code: secrets.Summary(outcome.Code, 64),
			Message: secrets.Summary(cmp.Or(outcome.Message, outcome.Reason), 255),
		})
	}
	return rows
}

// saveSoon stores attempts with a later write, or now if enough have waited.
func (p *Pass) saveSoon(ctx context.Context, rows []db.BelfryReportedItem) error {
	if !p.saveLater(rows) {
		return nil
	}
	if err := p.writeWithAttempts(ctx, nil, func(*queueTx) error { return nil }); err != nil {
		return fmt.Errorf("record the attempts of %s: %w", p.queue, err)
	}
	return nil
}

// saveLater keeps attempts for the next write, and reports whether it is time for one.
func (p *Pass) saveLater(rows []db.BelfryReportedItem) (isDue bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.unsaved = append(p.unsaved, rows...)
	if len(p.unsaved) == 0 {
		return false
	}
	return len(p.unsaved) >= maxUnsaved || p.book.node.DB.Now().Sub(time.UnixMicro(p.unsaved[0].EndedAt)) >= maxUnsavedAge
}

// writeWithAttempts is write that also stores rows, and the attempts that were waiting.
func (p *Pass) writeWithAttempts(ctx context.Context, rows []db.BelfryReportedItem, fn func(*queueTx) error) error {
	p.mu.Lock()
	waiting := p.unsaved
	p.unsaved = nil
	p.mu.Unlock()
	err := p.write(ctx, func(tx *queueTx) error {
		if err := tx.InsertReportedItems(ctx, slices.Concat(waiting, rows)); err != nil {
			return err
		}
		return fn(tx)
	})
	if err != nil {
		p.saveLater(waiting)
	}
	return err
}

func (b *Book) removeOldAttempts(ctx context.Context, c *node.Cleaning) error {
	for {
		rows, err := b.node.DB.ListOldestReportedItems(ctx, cleanBatch)
		if err != nil {
			return fmt.Errorf("find old attempts: %w", err)
		}
		// Ids follow times, so the search ends at the first row that is not old.
		old := 0
		for old < len(rows) && rows[old].EndedAt < c.Before.UnixMicro() {
			old++
		}
		if old == 0 {
			return nil
		}
		if err := b.node.DB.DeleteReportedItemsThrough(ctx, rows[old-1].ID); err != nil {
			return fmt.Errorf("remove old attempts: %w", err)
		}
		if old < cleanBatch || !c.Rest(ctx) {
			return nil
		}
	}
}
