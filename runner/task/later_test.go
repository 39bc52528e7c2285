package task_test

import (
	"context"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/pool"
	"github.com/belfry-cron/belfry/runner/task"
)

func TestAnItemIsPutOffWithNoAttemptUntilItIsGivenUp(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		s := newShop(t, n, task.Task{}, task.Items{GiveUpAfter: 3 * time.Hour}, "1", "2")
		s.fail(action.PutOff(time.Hour), "1")
		want := func(code string, attempts int, wait time.Duration) {
			t.Helper()
			item := s.parked()[0]
			equal(t, "code", code, item.Code)
			equal(t, "attempts", attempts, item.Attempts)
			equal(t, "wait", wait, item.NextAttemptAt.Sub(n.Clock.Now()))
		}

		run := s.Run("expire")
		equal(t, "message", "1 done, 0 failed, 1 put off", run.Message)
		equal(t, "cause", failure.CausePutOff, s.parked()[0].Cause)
		want("later", 0, time.Hour)
		n.Clock.Advance(59 * time.Minute)
		equal(t, "tried early", 0, len(s.run()))

		n.Clock.Advance(time.Hour)
		s.run()
		equal(t, "attempt", 1, s.tried[0].Attempt)
		want("later", 0, time.Hour)

		n.Clock.Advance(61 * time.Minute)
		equal(t, "failed items", 1, s.Run("expire").FailedItems)
		want("gave_up", 1, time.Minute)
		n.Clock.Advance(time.Minute)
		s.run()
		want("gave_up", 2, 5*time.Minute)

		_, tickets, err := n.Tasks.Retry(t.Context(), failure.Filter{Queue: "expire"}, "ann")
		n.Must(err)
		equal(t, "failed items of a person's retry", 0, n.Wait(tickets[0]).FailedItems)
		n.Clock.Advance(time.Hour)
		equal(t, "failed items after the retry", 0, s.Run("expire").FailedItems)
		want("gave_up", 2, time.Hour)
	})
}

// withAction gives the shop's task another action.
func (s *shop) withAction(a action.Action) {
	def, _ := s.Tasks.Get("expire")
	def.Action = a
	s.Define(def)
}

func TestRetryInReplacesAnItemsBackoff(t *testing.T) {
	n := runnertest.Open(t, dbtest.SQLite(t))
	s := newShop(t, n, task.Task{}, task.Items{}, "1")
	s.withAction(action.Command{Script: `echo '{"status":"error","retry_in":5}'`})
	s.Run("expire")
	equal(t, "wait", 5*time.Second, s.parked()[0].NextAttemptAt.Sub(n.Clock.Now()))
	equal(t, "attempts", 1, s.parked()[0].Attempts)
}

func TestARunThatIsPutOffIsSkippedAndKeepsNeitherGuardNorDate(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		answer := action.PutOff(time.Minute)
		n.Define(task.Task{
			Name: "import", AtMostOncePer: time.Hour, OncePerDate: task.OnceSuccess,
			Action: action.Func(func(context.Context, action.Input) error { return answer }),
		})
		equal(t, "answer", `{"status":"skipped","reason":"later","run_id":1}`, string(n.Stored(n.Run("import").ID).Answer()))
		answer = nil
		equal(t, "next run", task.OK, n.Run("import").Status)
	})
}

func TestAPoolThatIsDownFailsTheRunAndCostsNoItemAnAttempt(t *testing.T) {
	for name, c := range map[string]struct {
		script, code string
		timeout      time.Duration
	}{
		"exits": {script: "exit 255", code: pool.CodeDown},
		"hangs": {script: "sleep 600", code: action.CodeTimeout, timeout: 200 * time.Millisecond},
	} {
		t.Run(name, func(t *testing.T) {
			n := runnertest.Open(t, dbtest.SQLite(t))
			s := newShop(t, n, task.Task{MaxBatches: 5}, task.Items{Batch: 2}, numbers(1, 6)...)
			s.fail(errGateway, "1")
			s.Run("expire")
			s.orders = numbers(1, 6)
			n.Clock.Advance(time.Hour)

			broken, err := pool.New(pool.Options{Name: "app", Script: c.script})
			n.Must(err)
			def, _ := n.Tasks.Get("expire")
			def.Action = broken
			def.Timeout = c.timeout
			n.Define(def)
			run := s.Run("expire")
			equal(t, "code", c.code, run.Code)
			equal(t, "failed items", 0, run.FailedItems)
			equal(t, "parked", 1, len(s.parked()))
			equal(t, "attempts", 1, s.parked()[0].Attempts)
		})
	}
}
