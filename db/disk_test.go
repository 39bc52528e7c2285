package db_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/dbtest"
)

func TestADiskIsFullUntilALargeWriteFitsAgain(t *testing.T) {
	ctx := t.Context()
	database := dbtest.Open(t, dbtest.SQLite(t), db.Options{})
	limitPages := func(pages int) {
		_, err := database.ExecContext(ctx, fmt.Sprint("PRAGMA max_page_count = ", pages))
		check(t, err)
	}
	limitPages(1)
	if err := database.SaveRunOutput(ctx, db.SaveRunOutputParams{RunID: 1, Output: make([]byte, 1<<20)}); !db.IsDiskFull(err) {
		t.Fatalf("a write to a full database: got %v", err)
	}
	_, err := database.Heartbeat.InsertNode(ctx, db.InsertNodeParams{Name: "small enough to fit"})
	check(t, err)
	if err := database.Ping(ctx); !errors.Is(err, db.ErrDiskFull) {
		t.Errorf("after a heartbeat that fitted: got %v", err)
	}

	limitPages(1 << 20)
	check(t, database.Ping(ctx))
	var left int
	check(t, database.QueryRowContext(ctx, "SELECT COUNT(*) FROM belfry_run_outputs").Scan(&left))
	if left != 0 {
		t.Errorf("the trial left %d rows", left)
	}
}
