package schedule_test

import (
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/runner/task"
)

func TestACancelledRunIsNotRetriedWhenItsNodeDies(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		n := open(t, address, idle, retried("0 13 * * *"))
		n.tick(time.Hour)
		// This is what a node leaves behind when it dies in the middle of the run.
		n.Exec("UPDATE belfry_runs SET status = 'running', ended_at = NULL, node_id = 99")
		n.Must(n.Tasks.Cancel(t.Context(), n.state().LastRunID, "vera"))

		n.After(time.Minute)

		equal(t, "runs", 0, n.tick(5*time.Minute))
		equal(t, "history", []string{"schedule 03-02 error"}, n.history())
	})
}

func TestDiscardedDaysAreNotRetried(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		weekly := failing
		weekly.Dates = task.PreviousWeek
		n := open(t, address, weekly, retried("0 13 * * *"))
		n.tick(time.Hour)
		equal(t, "retry", "Mar 2 13:05:00", stamp(n.state().RetryAt))

		must(n.Tasks.DiscardStopped(t.Context(), 1))

		equal(t, "runs", 0, n.tick(5*time.Minute))
	})
}
