package main

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/failure"
)

const (
	attemptsPerRun   = 10
	attemptsPerOrder = 4
	// Orders have rising numbers from firstOrder on, and each copy of the seed has its own ordersPerCopy of them.
	firstOrder    = 100_000_000
	ordersPerCopy = 10_000
	// busyItem is tried in every run.
	busyItem = "Order-7"
)

func middleOrder(thousands int) string {
	return strconv.Itoa(firstOrder + thousands/2*ordersPerCopy + 1)
}

// fillAttempts gives each run that fillRuns copies an attempt at busyItem and at nine orders.
// An order fails in three runs in a row, and succeeds in the fourth.
func (s *shop) fillAttempts(ctx context.Context, thousands int) error {
	start := time.Now().Add(-time.Minute).UnixMicro()
	var rows []db.RunItem
	for run := range seed {
		for n := range attemptsPerRun {
			row := db.RunItem{
				RunID: int64(run + 2), Seq: int64(n + 1), EndedAt: start + int64(run), Status: string(action.OK),
				ItemID: strconv.Itoa(firstOrder + run/attemptsPerOrder*attemptsPerRun + n),
			}
			if n == 0 {
				row.ItemID = busyItem
			}
			if (run+1)%attemptsPerOrder != 0 {
				row.Status = string(action.Failed)
				row.Code = "exit_1"
				row.Message = "no stock"
			}
			rows = append(rows, row)
		}
	}
	if err := db.New(s.pool).SaveRunItems(ctx, rows); err != nil {
		return err
	}
	order := s.asBytes(fmt.Sprintf("item_id + n * %d", ordersPerCopy))
	return s.copyRows(ctx, thousands, "belfry_run_items", "run_id > 1", columns{
		"run_id":   shifted("run_id"),
		"ended_at": shifted("ended_at"),
		"item_id":  "CASE seq WHEN 1 THEN item_id ELSE " + order + " END",
	})
}

// checkAttempts keeps a search that finds nothing from passing for a quick one.
func (s *shop) checkAttempts(ctx context.Context, thousands int) error {
	attempts, _, err := s.Failures.Attempts(ctx, failure.AttemptFilter{ItemID: middleOrder(thousands)}, "", 0)
	if err == nil && len(attempts) != attemptsPerOrder {
		return fmt.Errorf("order %s has %d attempts, want %d", middleOrder(thousands), len(attempts), attemptsPerOrder)
	}
	return err
}

// itemRoutes search for the oldest order, one in the middle, a parked item, and the item with an attempt in every run.
func itemRoutes() []string {
	paths := []string{"/api/v1/attempts?item_id=nowhere&loose=1", "/search?q=%23oRDER-7"}
	for _, id := range []string{strconv.Itoa(firstOrder + 1), "MIDDLE_ORDER", "MIDDLE_ITEM", busyItem} {
		paths = append(paths, "/search?q="+id)
		for _, filter := range []string{"", "&loose=1", "&status=ok", "&queue=task1&limit=20"} {
			paths = append(paths, "/api/v1/attempts?item_id="+id+filter)
		}
	}
	return paths
}
