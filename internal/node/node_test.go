package node_test

import (
	"log/slog"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/internal/runnertest"
)

func TestSilenceCountsOnlyFromWhenTheDatabaseIsBack(t *testing.T) {
	proxy := dbtest.StartProxy(t, dbtest.MySQL(t))
	watcher := runnertest.Open(t, proxy.Address())
	runnertest.Open(t, proxy.Address())
	nodes := func() int {
		rows, err := watcher.Node().DB.ListNodes(t.Context())
		watcher.Must(err)
		return len(rows)
	}

	proxy.Cut()
	if watcher.Upkeep(t.Context()) == nil {
		t.Fatal("the upkeep worked with no database")
	}
	watcher.Clock.Advance(time.Hour)
	proxy.Restore()
	dbtest.Eventually(t, "the database is back", func() bool { return watcher.Upkeep(t.Context()) == nil })

	if watcher.After(59 * time.Second); nodes() != 2 {
		t.Error("a node was evicted for the time that the database was away")
	}
	if watcher.After(time.Second); nodes() != 1 {
		t.Error("a node that stayed silent was not evicted")
	}
}

// What stalls this node after its heartbeat, such as a frozen writer on SQLite, may have silenced the other too.
func TestAStallAfterTheHeartbeatEvictsNobody(t *testing.T) {
	ctx := t.Context()
	clock := dbtest.NewClock()
	var readings, stallAt int
	database := dbtest.Open(t, dbtest.SQLite(t), db.Options{Clock: func() time.Time {
		readings++
		if readings == stallAt {
			clock.Advance(time.Hour)
		}
		return clock.Now()
	}})
	join := func() *node.Node {
		n, err := node.Join(ctx, database, node.Options{Log: slog.New(slog.DiscardHandler)})
		if err != nil {
			t.Fatal(err)
		}
		return n
	}
	watcher := join()
	join()
	readings = 0
	if err := watcher.Beat(ctx); err != nil {
		t.Fatal(err)
	}
	stallAt = 2*readings + 1

	if err := watcher.Evict(ctx); err != nil {
		t.Fatal(err)
	}

	if nodes, err := database.ListNodes(ctx); err != nil || len(nodes) != 2 {
		t.Errorf("%d nodes are left (%v), want both", len(nodes), err)
	}
}
