package schedule_test

import (
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/task"
)

func retried(expr string) schedule.Schedule {
	return schedule.Schedule{Spec: spec(expr), Retries: []time.Duration{5 * time.Minute, 30 * time.Minute}}
}

func TestRetriesKeepTheDateAndOutliveTheirNode(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		first := open(t, address, failing, retried("50 23 * * *"))
		first.tick(11*time.Hour + 50*time.Minute)
		first.Must(first.Close())

		a := open(t, address, failing, retried("50 23 * * *"))
		b := open(t, address, failing, retried("50 23 * * *"))
		a.Clock.Set(first.Clock.Now())
		b.Clock.Set(first.Clock.Now())
		equal(t, "retry", "Mar 2 23:55:00", stamp(a.state().RetryAt))
		for _, step := range []struct {
			wait time.Duration
			runs int
		}{{4 * time.Minute, 0}, {time.Minute, 1}, {29 * time.Minute, 0}, {time.Minute, 1}, {10 * time.Hour, 0}} {
			equal(t, "runs", step.runs, a.tick(step.wait)+b.tick(step.wait))
		}
		equal(t, "history", []string{
			"schedule 03-02 error", "schedule 03-02 error retry 1 of 2", "schedule 03-02 error retry 2 of 2",
		}, a.history())
		a.tick(13*time.Hour + 25*time.Minute)
		equal(t, "retry of the next night", "Mar 3 23:55:00", stamp(a.state().RetryAt))
	})
}

func TestARetryKnowsItsAttempt(t *testing.T) {
	telling := failing
	telling.Action = action.Command{Script: `echo "attempt $BELFRY_ATTEMPT" >&2; exit 1`}
	n := open(t, dbtest.SQLite(t), telling, retried("0 13 * * *"))
	for _, want := range []string{"attempt 1", "attempt 2", "attempt 3"} {
		n.tick(time.Hour)
		equal(t, "message", want, n.Stored(n.state().LastRunID).Message)
	}
}

func TestInterruptedRunIsRetried(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		n := open(t, address, idle, retried("0 13 * * *"))
		n.tick(time.Hour)
		// This is what a node leaves behind when it dies in the middle of the run.
		n.Exec("UPDATE belfry_runs SET status = 'running', ended_at = NULL, node_id = 99")
		n.After(time.Minute)
		equal(t, "code", "interrupted", n.Stored(n.state().LastRunID).Code)
		equal(t, "runs", 1, n.tick(5*time.Minute)+n.tick(time.Hour))
		equal(t, "history", []string{"schedule 03-02 error", "schedule 03-02 ok retry 1 of 2"}, n.history())
	})
}

func TestRunCutShortByAShutdownIsRetried(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		a := open(t, address, task.Task{Action: make(runnertest.Gate)}, retried("0 13 * * *"))
		b := open(t, address, idle, retried("0 13 * * *"))
		a.Clock.Advance(time.Hour)
		a.serve()
		dbtest.Eventually(t, "the run starts", func() bool { return len(b.history()) == 1 })
		a.Must(a.Close())
		b.tick(65 * time.Minute)
		equal(t, "history", []string{"schedule 03-02 cancelled", "schedule 03-02 ok retry 1 of 2"}, b.history())
	})
}

func TestRetryWaitsForARunByHandAndIsDroppedIfThatSucceeds(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		n := open(t, address, failing, retried("0 13 * * *"))
		n.tick(time.Hour)
		gate := make(runnertest.Gate)
		n.Define(task.Task{Name: "feed", Action: gate})
		_, ticket := n.Start("feed")
		n.tick(5 * time.Minute)
		equal(t, "retry", "Mar 2 13:05:00", stamp(n.state().RetryAt))
		close(gate)
		n.Wait(ticket)
		n.tick(time.Minute)
		equal(t, "history", []string{"schedule 03-02 error", "cron 03-02 ok"}, n.history())
	})
}
