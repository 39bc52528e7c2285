package db_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/dbtest"
)

func TestSafeUpdatesModeDoesNotReachBelfrysOwnQueries(t *testing.T) {
	address := dbtest.MySQL(t) + "?sql_safe_updates=1&sql_select_limit=1&max_join_size=1"
	database := dbtest.Open(t, address, db.Options{})
	got, err := database.ServerSettings(t.Context(), "sql_safe_updates", "sql_big_selects")
	check(t, err)
	if diff := cmp.Diff(map[string]string{"sql_safe_updates": "OFF", "sql_big_selects": "ON"}, got); diff != "" {
		t.Errorf("settings (-want +got):\n%s", diff)
	}
}

func TestPingFailsWhileHeartbeatsCannotBeWrittenToSQLite(t *testing.T) {
	database := dbtest.Open(t, dbtest.SQLite(t), db.Options{})
	limitPages := func(pages int) {
		_, err := database.ExecContext(t.Context(), fmt.Sprint("PRAGMA max_page_count = ", pages))
		check(t, err)
	}
	node := db.InsertNodeParams{Name: string(make([]byte, 1<<20))}
	limitPages(1)
	if _, err := database.Heartbeat.InsertNode(t.Context(), node); err == nil {
		t.Fatal("a full database took a write")
	}
	if err := database.Ping(t.Context()); !db.IsUnavailable(err) {
		t.Errorf("a full database: got %v", err)
	}

	limitPages(1 << 20)
	_, err := database.Heartbeat.InsertNode(t.Context(), node)
	check(t, err)
	check(t, database.Ping(t.Context()))
}
