package hold_test

import (
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/runnertest"
)

func TestWaitIsNotOverWhileANodeIgnoresHolds(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		pool := dbtest.Pool(t, n.Address)
		// The columns are those that the first release writes.
		_, err := pool.Exec(`INSERT INTO belfry_nodes (name, role, version, started_at, seen_at, expires_at)
			SELECT 'web2:790', 'serve', version, started_at, seen_at, expires_at FROM belfry_nodes`)
		n.Must(err)
		h := begin(t, n, time.Hour)

		busy, err := n.Hold.Wait(t.Context(), h, 0)
		n.Must(err)
		equal(t, "older nodes", []string{"web2:790"}, busy.OlderNodes)
		equal(t, "idle", false, busy.IsIdle())

		_, err = pool.Exec("DELETE FROM belfry_nodes WHERE name = 'web2:790'")
		n.Must(err)
		busy, err = n.Hold.Wait(t.Context(), h, 0)
		n.Must(err)
		equal(t, "idle once it has gone", true, busy.IsIdle())
	})
}
