package task_test

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/task"
)

func equal[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func contains(t *testing.T, what, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Errorf("%s is %q, want %q in it", what, text, part)
	}
}

func failWith(err *error) action.Action {
	return action.Func(func(context.Context, action.Input) error { return *err })
}

func TestRunIsRecordedAsItWasAnswered(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		auckland, _ := time.LoadLocation("Pacific/Auckland")
		n.Define(task.Task{
			Name: "feed", Location: auckland, Params: map[string]task.Param{"days": {Default: "30"}, "shop": {}},
			Action: action.Command{
				Script: `echo "$BELFRY_DATE $BELFRY_PARAM_DAYS"; echo '{"rows":9007199254740993,"run_id":0}'`,
			},
		})

		run := n.Request(task.Request{Task: "FEED", Trigger: task.Manual, Who: "admin", Params: map[string]string{"shop": "á"}})

		equal(t, "answer", `{"status":"ok","rows":9007199254740993,"run_id":1}`, string(run.Answer()))
		equal(t, "stored run", run, n.Stored(run.ID))
		equal(t, "params", map[string]string{"days": "30", "shop": "á"}, run.Params)
		output, err := n.Runs.Output(t.Context(), run.ID)
		n.Must(err)
		contains(t, "output", output, "2026-03-03 30\n")
	})
}

func TestBadRequestsRunNothing(t *testing.T) {
	n := runnertest.Open(t, dbtest.SQLite(t), task.Task{
		Name: "clean", Action: runnertest.Nothing,
		Params: map[string]task.Param{"days": {Default: "30", Pattern: regexp.MustCompile(`[1-9][0-9]+|all`)}, "note": {}},
	})
	for _, c := range []struct {
		req        task.Request
		code, says string
	}{
		{task.Request{Task: "other"}, "unknown_task", "other"},
		{task.Request{Task: "clean", Date: "2026-02-30"}, "invalid_date", "YYYY-MM-DD"},
		{task.Request{Task: "clean", Date: "2026-3-1"}, "invalid_date", "YYYY-MM-DD"},
		{task.Request{Task: "clean", Date: "2026-03-03", Trigger: task.Cron}, "invalid_date", "future"},
		{task.Request{Task: "clean", Params: map[string]string{"days": "30; drop"}}, "invalid_param", "does not match"},
		{task.Request{Task: "clean", Params: map[string]string{"days": "30\n"}}, "invalid_param", "does not match"},
		{task.Request{Task: "clean", Params: map[string]string{"day": "30"}}, "invalid_param", "takes days, note"},
		{task.Request{Task: "clean", Params: map[string]string{"note": "a\x00"}}, "invalid_param", "UTF-8"},
		{task.Request{Task: "clean", Params: map[string]string{"note": strings.Repeat("x", 4097)}}, "invalid_param", "4 KiB"},
	} {
		_, err := n.Tasks.Run(t.Context(), c.req)
		equal(t, fmt.Sprint("code of ", err), c.code, task.ErrorCode(err))
		contains(t, "error", fmt.Sprint(err), c.says)
	}
	runs, err := n.Runs.List(t.Context(), task.Filter{})
	n.Must(err)
	equal(t, "runs", 0, len(runs))
}

func TestOneOfManyTriggersRunsAndTheSkipsShareARow(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, a *runnertest.Node) {
		gate := make(runnertest.Gate)
		slow := task.Task{Name: "slow", Action: gate}
		a.Define(slow)
		nodes := []*runnertest.Node{a, runnertest.Open(t, a.Address, slow)}
		_, ticket := a.Start("slow")

		var triggers sync.WaitGroup
		for i := range 40 {
			triggers.Go(func() {
				run, err := nodes[i%2].Tasks.Run(t.Context(), task.Request{Task: "slow", Trigger: task.Manual})
				equal(t, "answer", `{"status":"skipped","reason":"already_running","run_id":2} <nil>`,
					fmt.Sprintf("%s %v", run.Answer(), err))
				contains(t, "message", run.Message, "held by cron's trigger of slow on ")
			})
		}
		triggers.Wait()
		close(gate)
		a.Wait(ticket)

		equal(t, "streak", 40, a.Stored(2).Count)
		equal(t, "the run after", task.OK, nodes[1].Run("slow").Status)
	})
}

func TestTasksThatShareALockExcludeEachOther(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		n.Define(
			task.Task{Name: "a", Lock: "Feeds", Action: make(runnertest.Gate)},
			task.Task{Name: "b", Lock: "feeds", Action: runnertest.Nothing},
			task.Task{Name: "c", Action: runnertest.Nothing},
		)
		running, _ := n.Start("a")

		equal(t, "b", task.AlreadyRunning, n.Run("b").Reason)
		equal(t, "c", task.OK, n.Run("c").Status)
		locks, err := n.Locks.List(t.Context())
		n.Must(err)
		equal(t, "the lock's run", running.ID, locks[0].RunID)

		n.Define(task.Task{Name: "a", Lock: "renamed", Action: runnertest.Nothing})
		equal(t, "a, reloaded with another lock", task.AlreadyRunning, n.Run("a").Reason)
	})
}

func TestOnlyPeopleRunAPausedTask(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		n.Define(task.Task{Name: "a", Action: runnertest.Nothing})
		n.Must(n.Tasks.SetPaused(t.Context(), "a", true))
		reasons := map[task.Trigger]string{task.Cron: "paused", task.API: "paused", task.Manual: "", task.CLI: ""}
		for trigger, reason := range reasons {
			equal(t, string(trigger), reason, n.Request(task.Request{Task: "a", Trigger: trigger}).Reason)
		}
	})
}

func TestGuardLetsOneGoodRunThrough(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		err := errors.New("down")
		n.Define(task.Task{Name: "a", AtMostOncePer: 20 * time.Hour, Action: failWith(&err)})
		equal(t, "a failure", task.Failed, n.Run("a").Status)
		err = nil
		equal(t, "after a failure", task.OK, n.Run("a").Status)

		n.After(20*time.Hour - time.Second)
		equal(t, "too soon", `{"status":"ok","run_id":3,"skipped":"ran_recently"}`, string(n.Run("a").Answer()))
		equal(t, "by hand", task.RanRecently, n.Request(task.Request{Task: "a", Trigger: task.Manual}).Reason)
		n.After(time.Second)
		equal(t, "in time", task.OK, n.Run("a").Status)
		err = errors.New("down")
		equal(t, "forced, which leaves the guard alone", task.Failed, n.Request(task.Request{Task: "a", Force: true}).Status)
		err = nil

		guards, listErr := n.Tasks.Guards(t.Context())
		n.Must(listErr)
		equal(t, "guards", []task.Guard{
			{Task: "a", RunID: 5, Since: n.Clock.Now(), Until: n.Clock.Now().Add(20 * time.Hour)},
		}, guards)
		n.Must(n.Tasks.ResetGuard(t.Context(), "a"))
		equal(t, "after a reset", task.OK, n.Run("a").Status)
	})
}

func TestMoreRepeatsWithinItsLimits(t *testing.T) {
	n := runnertest.Open(t, dbtest.SQLite(t))
	cases := map[int]task.Task{1: {}, 3: {MaxBatches: 3}, 5: {TimeBudget: 5 * time.Minute}, 7: {MaxBatches: 100}}
	for want, limits := range cases {
		calls := 0
		limits.Name = "a"
		limits.Action = action.Returning(func(context.Context, action.Input) (map[string]bool, error) {
			calls++
			n.Clock.Advance(time.Minute)
			return map[string]bool{"more": calls < 7}, nil
		})
		n.Define(limits)
		n.Run("a")
		equal(t, "calls", want, calls)
	}
}

func TestAnyErrorAndOutputCanBeStored(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		n.Node().Secrets.Add("s3cret-token-value")
		for script, message := range map[string]string{
			`printf 'a\377\000😀' >&2`:                       "a\uFFFD\uFFFD😀",
			`head -c 70000 /dev/zero | tr '\0' x >&2`:       strings.Repeat("x", 500),
			`echo 'no mailbox buyer17@example.com' >&2`:     "no mailbox b***@example.com",
			`echo s3cret-token-value; echo 'bad token' >&2`: "bad token",
		} {
			n.Define(task.Task{Name: "a", Action: action.Command{Script: script + "; exit 1"}})
			run := n.Stored(n.Run("a").ID)
			equal(t, script, [3]string{"exit_1", message, ""}, [3]string{run.Code, run.Message, run.Warning})
			output, err := n.Runs.Output(t.Context(), run.ID)
			if err != nil || output == "" || strings.Contains(output, "s3cret") {
				t.Errorf("output of %s: %.80q, %v", script, output, err)
			}
		}
	})
}

func TestRetentionRemovesOldRunsButNoLiveOne(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		n.Define(task.Task{Name: "long", Timeout: action.NoTimeout, Action: make(runnertest.Gate)},
			task.Task{Name: "a", Action: action.Command{Script: "echo hi"}})
		live, _ := n.Start("long")
		old := n.Run("a")
		n.After(24 * time.Hour)
		young := n.Run("a")

		n.After(29*24*time.Hour + time.Second)

		runs, err := n.Runs.List(t.Context(), task.Filter{})
		n.Must(err)
		equal(t, "runs", []task.Run{young, live}, runs)
		output, err := n.Runs.Output(t.Context(), old.ID)
		n.Must(err)
		equal(t, "old output", "", output)
	})
}

func TestHoursCountEachRunWhereItEnded(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		err := errors.New("down")
		n.Define(task.Task{Name: "a", AtMostOncePer: time.Hour, Action: failWith(&err)})
		n.Run("a")
		n.Clock.Advance(2 * time.Hour)
		err = nil
		for range 3 {
			n.Run("a")
		}

		hours, listErr := n.Runs.Hours(t.Context(), 3)

		n.Must(listErr)
		now := n.Clock.Now()
		equal(t, "hours", []task.Hour{
			{Start: now.Add(-2 * time.Hour), Failed: 1},
			{Start: now.Add(-time.Hour)},
			{Start: now, OK: 1, Skipped: 2},
		}, hours)
	})
}

func TestSkipsShareARowOnlyIfTheRequestsWereTheSame(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		n.Define(task.Task{Name: "a", Params: map[string]task.Param{"shop": {Default: "1"}}, Action: runnertest.Nothing})
		n.Must(n.Tasks.SetPaused(t.Context(), "a", true))
		second := map[string]string{"shop": "2"}
		for _, req := range []task.Request{
			{}, {}, {Params: second}, {Params: second, Who: "deploy"}, {Params: second, Who: "deploy", Force: true},
		} {
			req.Task = "a"
			n.Request(req)
		}

		runs, err := n.Runs.List(t.Context(), task.Filter{})
		n.Must(err)
		var rows []string
		for _, run := range slices.Backward(runs) {
			rows = append(rows, fmt.Sprintf("%dx shop=%s by %q forced=%v", run.Count, run.Params["shop"], run.Who, run.Forced))
		}
		equal(t, "history", []string{
			`2x shop=1 by "" forced=false`, `1x shop=2 by "" forced=false`,
			`1x shop=2 by "deploy" forced=false`, `1x shop=2 by "deploy" forced=true`,
		}, rows)
	})
}

func TestResetAppliesToTheGuardThatWasListedAndHolds(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		n.Define(task.Task{Name: "pay", AtMostOncePer: time.Hour, Action: runnertest.Nothing})
		listed := n.Run("pay").StartedAt
		n.Clock.Advance(2 * time.Hour)
		n.Run("pay")
		wantError(t, "resetting an earlier guard", task.ErrGuardChanged, n.Tasks.ResetGuardSince(t.Context(), "pay", listed))
		equal(t, "the next trigger", task.RanRecently, n.Run("pay").Reason)

		n.Clock.Advance(2 * time.Hour)
		req := task.Request{Task: "pay", Date: monday, Through: sunday}
		req.Progress = func(p task.Progress) {
			if p.Done == 2 {
				wantError(t, "resetting during a backfill", nil, n.Tasks.ResetGuardSince(t.Context(), "pay", n.Clock.Now()))
			}
		}
		n.Request(req)
		equal(t, "the trigger after the backfill", task.OK, n.Run("pay").Status)
	})
}
