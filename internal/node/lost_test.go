package node_test

import (
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/runnertest"
)

func TestADeadNodeIsRememberedForADay(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, watcher *runnertest.Node) {
		silent := runnertest.Open(t, watcher.Address)
		watcher.Must(runnertest.Open(t, watcher.Address).Close())

		watcher.After(time.Minute)
		declared := watcher.Clock.Now()
		watcher.After(24*time.Hour - time.Second)

		lost, err := watcher.Node().Lost(t.Context())
		watcher.Must(err)
		if len(lost) != 1 || lost[0].ID != silent.Node().Membership().ID || !lost[0].DeadAt.Equal(declared) {
			t.Fatalf("lost nodes: %+v, want only the silent one, dead at %s", lost, declared)
		}

		watcher.After(time.Second)
		// With the clock back, a row that was only hidden would show again.
		watcher.Clock.Set(declared)
		lost, err = watcher.Node().Lost(t.Context())
		watcher.Must(err)
		if len(lost) != 0 {
			t.Errorf("lost nodes after a day: %+v, want none", lost)
		}
	})
}
