package schedule_test

import (
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/task"
)

func TestRetryInSetsTheWaitButAddsNoRetry(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		asking := task.Task{Action: action.Command{Script: `echo '{"status":"error","retry_in":"90s"}'`}}
		n := open(t, address, asking, retried("0 13 * * *"))
		n.tick(time.Hour)
		equal(t, "first retry", "Mar 2 13:01:30", stamp(n.state().RetryAt))
		equal(t, "runs", 1, n.tick(90*time.Second))
		equal(t, "runs", 1, n.tick(90*time.Second))
		equal(t, "runs after the last retry", 0, n.tick(time.Hour))
	})
}
