package schedule_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/task"
)

// night is the action of every task of a chain. It ends as it is told, and lists its calls.
type night struct {
	mu       sync.Mutex
	outcomes map[string]action.Outcome
	calls    []string
}

func newNight() *night { return &night{outcomes: map[string]action.Outcome{}} }

func (n *night) Do(_ context.Context, in action.Input) action.Outcome {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.calls = append(n.calls, in.Task+" "+in.Date[5:])
	if outcome, told := n.outcomes[in.Task]; told {
		return outcome
	}
	return action.Outcome{Status: action.OK}
}

func (n *night) tell(name string, outcome action.Outcome) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.outcomes[name] = outcome
}

func (n *night) task(name string, after ...string) task.Task {
	return task.Task{Name: name, Action: n, After: after}
}

// want compares the calls since it was last called.
func (n *night) want(t *testing.T, calls ...string) {
	t.Helper()
	n.mu.Lock()
	defer n.mu.Unlock()
	if diff := cmp.Diff(calls, n.calls); diff != "" {
		t.Errorf("the calls (-want +got):\n%s", diff)
	}
	n.calls = nil
}

var (
	stepFails    = action.Outcome{Status: action.Failed, Message: "no luck"}
	stepSucceeds = action.Outcome{Status: action.OK}
)

func eachNight(t *testing.T, test func(t *testing.T, n site, calls *night)) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) { test(t, site{n, t}, newNight()) })
}

func (n site) wantHistory(want ...string) {
	n.t.Helper()
	if diff := cmp.Diff(want, n.history()); diff != "" {
		n.t.Errorf("the runs of feed (-want +got):\n%s", diff)
	}
}

func (n site) missedTexts() (texts []string) {
	for _, notification := range must(n.Bell.List(n.t.Context(), 0, 0, 10)) {
		if notification.Kind == "CRON_TASK_MISSED" {
			texts = append(texts, notification.Text)
		}
	}
	return texts
}

func TestATaskStartsEachTimeAllOfItsPredecessorsHaveFinished(t *testing.T) {
	eachNight(t, func(t *testing.T, n site, calls *night) {
		n.Define(calls.task("stock"), calls.task("prices"), calls.task("feed", "stock", "prices"), calls.task("ping", "feed"))
		for range 2 {
			n.Run("stock")
			n.tick(0)
			n.Run("stock")
			n.tick(0)
			calls.want(t, "stock 03-02", "stock 03-02")

			n.Run("prices")
			n.tick(0)
			calls.want(t, "prices 03-02", "feed 03-02", "ping 03-02")
		}
		n.wantHistory("after 03-02 ok", "after 03-02 ok")
	})
}

func TestOncePerDateStartsAFollowerOnce(t *testing.T) {
	eachNight(t, func(t *testing.T, n site, calls *night) {
		feed := calls.task("feed", "stock")
		feed.OncePerDate = task.OnceSuccess
		n.Define(calls.task("stock"), feed, calls.task("ping", "feed"))
		for range 2 {
			n.Run("stock")
			n.tick(0)
		}
		calls.want(t, "stock 03-02", "feed 03-02", "ping 03-02", "stock 03-02")
	})
}

func TestOnlyAFinishedDateIsPassedOn(t *testing.T) {
	eachNight(t, func(t *testing.T, n site, calls *night) {
		prices := calls.task("prices", "stock")
		prices.OncePerDate = task.OnceSuccess
		prices.MaxBatches = 1
		n.Define(calls.task("stock"), prices, calls.task("feed", "prices"))
		for _, outcome := range []action.Outcome{stepFails, {Status: action.Skipped}, {Status: action.OK, More: true}} {
			calls.tell("prices", outcome)
			n.Run("stock")
			n.tick(0)
			calls.want(t, "stock 03-02", "prices 03-02")
		}

		calls.tell("prices", stepSucceeds)
		n.Request(task.Request{Task: "prices", Trigger: task.Manual, Date: "2026-03-02"})
		n.tick(48 * time.Hour)
		calls.want(t, "prices 03-02", "feed 03-02")
	})
}

func TestAnotherTriggerWaitsForThePredecessorsUnlessForced(t *testing.T) {
	eachNight(t, func(t *testing.T, n site, calls *night) {
		n.Define(calls.task("stock"), calls.task("prices"), calls.task("feed", "stock", "prices"))
		if run := n.Run("feed"); run.Message != "it waits for stock and prices to finish 2026-03-02" {
			t.Errorf("the skip says %q", run.Message)
		}
		n.Request(task.Request{Task: "feed", Force: true})
		n.Run("stock")
		n.Run("prices")
		n.Run("feed")
		n.tick(0)
		n.wantHistory("cron 03-02 skipped waiting_for", "api 03-02 ok", "cron 03-02 ok")
	})
}

func TestAFollowerStaysDueWhileItIsBusy(t *testing.T) {
	eachNight(t, func(t *testing.T, n site, calls *night) {
		gate := make(runnertest.Gate)
		n.Define(calls.task("stock"), task.Task{Name: "feed", After: []string{"stock"}, Action: gate})
		n.Run("stock")
		_, ticket := n.Start("feed")
		n.Run("stock")
		n.tick(0)
		n.wantHistory("cron 03-02 running")

		close(gate)
		n.Wait(ticket)
		n.tick(0)
		n.wantHistory("cron 03-02 ok", "after 03-02 ok")
	})
}

func TestAPredecessorThatEndsLaterCountsThoughItStartedFirst(t *testing.T) {
	eachNight(t, func(t *testing.T, n site, calls *night) {
		gate := make(runnertest.Gate)
		n.Define(task.Task{Name: "stock", Action: gate}, calls.task("feed", "stock"))
		_, ticket := n.Start("stock")
		n.Request(task.Request{Task: "feed", Force: true})
		close(gate)
		n.Wait(ticket)
		n.tick(0)
		n.wantHistory("api 03-02 ok", "after 03-02 ok")
	})
}

func TestANodeWithoutTheFollowerPassesItsDateOn(t *testing.T) {
	eachNight(t, func(t *testing.T, n site, calls *night) {
		other := site{runnertest.Open(t, n.Address, calls.task("stock")), t}
		n.Define(calls.task("feed", "stock"))
		other.Run("stock")
		other.tick(0)
		calls.want(t, "stock 03-02")
		n.Must(other.Close())

		n.tick(0)
		calls.want(t, "feed 03-02")
	})
}

func TestABackfillDrivesTheChainOnceOnThreeNodes(t *testing.T) {
	eachNight(t, func(t *testing.T, n site, calls *night) {
		tasks := []task.Task{
			calls.task("stock"), calls.task("prices", "stock"), calls.task("photos", "stock"),
			calls.task("feed", "prices", "photos"),
		}
		n.Define(tasks...)
		n.serve()
		for range 2 {
			site{runnertest.Open(t, n.Address, tasks...), t}.serve()
		}
		n.Request(task.Request{Task: "stock", Date: "2026-02-01", Through: "2026-02-08"})
		dbtest.Eventually(t, "the last step of each day", func() bool {
			return len(must(n.Runs.List(t.Context(), task.Filter{Task: "feed", Status: task.OK}))) >= 8
		})

		var want []string
		for _, name := range []string{"feed", "photos", "prices", "stock"} {
			for day := range 8 {
				want = append(want, fmt.Sprintf("%s 02-%02d", name, day+1))
			}
		}
		calls.mu.Lock()
		slices.Sort(calls.calls)
		calls.mu.Unlock()
		calls.want(t, want...)
	})
}

func TestAFailedStepIsRetriedAndTheChainGoesOn(t *testing.T) {
	eachNight(t, func(t *testing.T, n site, calls *night) {
		feed := calls.task("feed", "stock")
		feed.Retries = []time.Duration{time.Minute, time.Hour}
		n.Define(calls.task("stock"), feed, calls.task("ping", "feed"))
		calls.tell("feed", stepFails)
		n.Run("stock")
		for _, wait := range []time.Duration{0, 59 * time.Second, time.Second, time.Hour, 2 * time.Hour} {
			n.tick(wait)
		}
		n.wantHistory("after 03-02 error", "after 03-02 error retry 1 of 2", "after 03-02 error retry 2 of 2")

		n.Run("stock")
		n.tick(0)
		calls.tell("feed", stepSucceeds)
		calls.calls = nil
		n.tick(time.Minute)
		calls.want(t, "feed 03-02", "ping 03-02")
	})
}

func TestAStepThatLostItsNodeIsRetried(t *testing.T) {
	eachNight(t, func(t *testing.T, n site, calls *night) {
		feed := calls.task("feed", "stock")
		feed.Retries = []time.Duration{time.Minute}
		n.Define(calls.task("stock"), feed)
		n.Run("stock")
		gate := make(runnertest.Gate)
		feed.Action = gate
		frozen := site{runnertest.Open(t, n.Address, calls.task("stock"), feed), t}
		frozen.serve()
		dbtest.Eventually(t, "the step to start", func() bool { return len(n.history()) == 1 })

		n.After(2 * time.Minute)
		close(gate)
		n.Clock.Advance(time.Minute)
		dbtest.Eventually(t, "the lock to be free", func() bool { return n.tick(0) == 1 })

		n.wantHistory("after 03-02 error", "after 03-02 ok retry 1 of 1")
	})
}

func TestAScheduledFollowerStartsNoSoonerThanItsTime(t *testing.T) {
	eachNight(t, func(t *testing.T, n site, calls *night) {
		stock := calls.task("stock")
		stock.Dates = task.Yesterday
		feed := calls.task("feed", "stock")
		feed.Dates = task.Yesterday
		n.Define(stock, feed)
		n.schedule(on("0 14 * * mon-fri"))
		n.Run("stock")
		n.tick(2*time.Hour - time.Second)
		calls.want(t, "stock 03-01")
		n.tick(time.Second)
		calls.want(t, "feed 03-01")

		// Thursday's time has passed. Friday's date would run on Saturday, which has none.
		n.Request(task.Request{Task: "stock", Date: "2026-02-26", Through: "2026-02-27"})
		n.tick(time.Hour)
		calls.want(t, "stock 02-26", "stock 02-27", "feed 02-26")
		if texts := n.missedTexts(); len(texts) > 0 {
			t.Errorf("the bell has %q", texts)
		}
	})
}

func TestAFollowerOnAnIntervalStartsOnceForEachTime(t *testing.T) {
	eachNight(t, func(t *testing.T, n site, calls *night) {
		n.Define(calls.task("stock"), calls.task("feed", "stock"))
		n.schedule(on("every 1h"))
		for range 2 {
			n.Run("stock")
			n.tick(30 * time.Minute)
			calls.want(t, "stock 03-02")
			n.tick(30 * time.Minute)
			calls.want(t, "feed 03-02")
		}
		n.tick(time.Hour)
		n.tick(30 * time.Minute)
		calls.want(t)
		if texts := n.missedTexts(); len(texts) > 0 {
			t.Errorf("the bell has %q", texts)
		}
	})
}

func TestAMissedRunNamesTheStepThatHeldItUp(t *testing.T) {
	eachNight(t, func(t *testing.T, n site, calls *night) {
		n.Define(calls.task("stock"), calls.task("prices", "stock"), calls.task("feed", "prices"))
		n.schedule(on("0 14 * * *"))
		calls.tell("stock", stepFails)
		n.Run("stock")
		n.tick(2 * time.Hour)
		n.tick(5 * time.Minute)
		want := []string{"feed did not run at 2026-03-02 14:00 UTC. It waits for stock, which failed for 2026-03-02."}
		if diff := cmp.Diff(want, n.missedTexts()); diff != "" {
			t.Errorf("the bell (-want +got):\n%s", diff)
		}

		calls.tell("stock", stepSucceeds)
		n.Run("stock")
		n.tick(time.Minute)
		n.wantHistory("after 03-02 ok")
	})
}

func TestAddingALinkLosesNoNightAndRunsNoOldOne(t *testing.T) {
	eachNight(t, func(t *testing.T, n site, calls *night) {
		n.Define(calls.task("stock"), calls.task("feed"))
		n.schedule(on("0 14 * * *"))
		n.Request(task.Request{Task: "stock", Date: "2026-02-27", Through: "2026-03-02"})
		n.Define(calls.task("feed", "stock"))
		n.tick(2 * time.Hour)
		n.wantHistory("after 03-02 ok")

		n.Define(calls.task("feed"))
		n.tick(0)
		n.Run("stock")
		n.Define(calls.task("feed", "stock"))
		n.tick(0)
		n.wantHistory("after 03-02 ok")
	})
}

func TestAPausedOrDisabledFollowerPassesADateOver(t *testing.T) {
	eachNight(t, func(t *testing.T, n site, calls *night) {
		n.Define(calls.task("stock"), calls.task("feed", "stock"))
		n.schedule(on("0 6 * * *"))
		n.Must(n.Tasks.SetPaused(t.Context(), "feed", true))
		n.Run("stock")
		n.tick(0)
		n.Must(n.Tasks.SetPaused(t.Context(), "feed", false))
		n.tick(0)
		n.Must(n.Schedules.SetEnabled(t.Context(), schedule.Task, "feed", false))
		n.Run("stock")
		n.tick(0)
		n.Must(n.Schedules.SetEnabled(t.Context(), schedule.Task, "feed", true))
		n.tick(0)
		n.wantHistory("after 03-02 skipped paused")
	})
}

func TestADisabledFollowerListsTheDateOfALatePredecessor(t *testing.T) {
	eachNight(t, func(t *testing.T, n site, calls *night) {
		feed := calls.task("feed", "stock")
		feed.OncePerDate = task.OnceAny
		n.Define(calls.task("stock"), feed)
		n.schedule(on("0 6 * * *"))
		n.Must(n.Schedules.SetEnabled(t.Context(), schedule.Task, "feed", false))

		n.Run("stock")
		n.tick(0)

		calls.want(t, "stock 03-02")
		left, err := n.Tasks.Backfills(t.Context())
		n.Must(err)
		if len(left) != 1 || !slices.Equal(left[0].Left, []string{"2026-03-02"}) {
			t.Errorf("left: %+v", left)
		}
	})
}

func TestDefineRefusesACycleAndAnUnknownPredecessor(t *testing.T) {
	eachNight(t, func(t *testing.T, n site, calls *night) {
		n.Define(calls.task("stock"), calls.task("feed", "stock"))
		err := n.Tasks.Define(t.Context(), calls.task("stock", "feed"))
		if err == nil || !strings.Contains(err.Error(), "feed after stock after feed") {
			t.Errorf("a cycle gave %v", err)
		}
		if err := n.Tasks.Define(t.Context(), calls.task("ping", "fed")); !errors.Is(err, task.ErrUnknown) {
			t.Errorf("an unknown name gave %v", err)
		}
	})
}
