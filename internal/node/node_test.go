package node_test

import (
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/dbtest"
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
