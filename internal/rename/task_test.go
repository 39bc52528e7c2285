package rename_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/advice"
	"github.com/belfry-cron/belfry/internal/rename"
	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/task"
)

func payout(name, renamedFrom string) task.Task {
	return task.Task{Name: name, RenamedFrom: renamedFrom, Action: runnertest.Nothing, OncePerDate: task.OnceSuccess}
}

func want[T comparable](t *testing.T, what string, got, wanted T) {
	t.Helper()
	if got != wanted {
		t.Errorf("%s: got %v, want %v", what, got, wanted)
	}
}

// failing fails every time, and notes the idempotency keys that it was given.
func failing(keys *[]string) action.Action {
	return action.Func(func(_ context.Context, in action.Input) error {
		*keys = append(*keys, in.IdempotencyKey)
		return errors.New("refused")
	})
}

func nightly(n *runnertest.Node, t *testing.T, kind schedule.Kind, name string) {
	spec, err := schedule.Parse("30 3 * * *")
	n.Must(err)
	n.Must(n.Schedules.Define(t.Context(), schedule.Schedule{Kind: kind, Name: name, Spec: spec}))
}

func TestThreeNodesCarryATaskOverOnce(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, old *runnertest.Node) {
		before := payout("old", "")
		before.AtMostOncePer = time.Hour
		old.Define(before)
		nightly(old, t, schedule.Task, "old")
		paid := old.Run("old")
		old.Must(old.Tasks.SetPaused(t.Context(), "old", true))

		after := before
		after.Name = "new"
		after.RenamedFrom = "old"
		var n *runnertest.Node
		var defining sync.WaitGroup
		for range 3 {
			other := runnertest.Open(t, old.Address)
			defining.Go(func() { want(t, "error", other.Tasks.Define(t.Context(), after), nil) })
			n = other
		}
		defining.Wait()

		totals, err := n.Tasks.Totals(t.Context())
		n.Must(err)
		want(t, "good runs", totals[0].Runs[task.OK], 1)
		want(t, "history", n.Stored(paid.ID).Task, "new")
		want(t, "pause", n.Run("new").Reason, task.Paused)
		n.Must(n.Tasks.SetPaused(t.Context(), "new", false))
		want(t, "guard", n.Run("new").Reason, task.RanRecently)
		n.Must(n.Tasks.ResetGuard(t.Context(), "new"))
		want(t, "date", n.Run("new").Reason, task.AlreadyRan)
		want(t, "old name", old.Request(task.Request{Task: "old", Trigger: task.CLI, Force: true}).Reason, task.Renamed)

		n.Clock.Advance(24 * time.Hour)
		nightly(n, t, schedule.Task, "new")
		report, err := n.Tick(t.Context(), 1)
		n.Must(err)
		want(t, "runs for the night that fell into the deploy", report.Runs, 1)
	})
}

func TestARenameWaitsForARunAndOutlivesItsNode(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, old *runnertest.Node) {
		gate := make(runnertest.Gate)
		before := payout("old", "")
		before.Action = gate
		old.Define(before)
		run, ticket := old.Start("old")

		n := runnertest.Open(t, old.Address, payout("new", "old"))
		want(t, "new name", n.Run("new").Reason, task.AlreadyRunning)
		n.Must(n.Close())
		close(gate)
		want(t, "the old run", old.Wait(ticket).Status, task.OK)
		want(t, "old name", old.Request(task.Request{Task: "old", Trigger: task.Cron, Date: "2026-03-01"}).Reason, task.Renamed)
		old.After(0)

		want(t, "history", old.Stored(run.ID).Task, "new")
		n = runnertest.Open(t, old.Address, payout("new", ""))
		want(t, "date", n.Run("new").Reason, task.AlreadyRan)
		left, err := n.Tasks.Backfills(t.Context())
		n.Must(err)
		if len(left) != 1 || fmt.Sprint(left[0].Task, left[0].Left) != "new[2026-03-01]" {
			t.Errorf("the day that the old node refused is not left: %+v", left)
		}
	})
}

func TestALongHistoryFollowsAfterACrash(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		n.Define(payout("old", ""), payout("new", ""))
		first := n.Run("old")
		const columns = "task, trigger_kind, who, node_id, node_name, business_date, params, forced, " +
			"started_at, ended_at, status, reason, message, result, warning"
		double := "INSERT INTO belfry_runs (" + columns + ") SELECT " + columns + " FROM belfry_runs"
		n.Exec(slices.Repeat([]string{double}, 11)...)
		p := rename.Pair{Old: "old", New: "new"}
		n.Must(rename.BeginTask(t.Context(), n.Node().DB, p))
		_, err := rename.FinishTask(t.Context(), n.Node().DB, p)
		n.Must(err)
		want(t, "before the upkeep", n.Stored(first.ID).Task, "old")

		n.After(0)
		n.After(0)

		want(t, "after the upkeep", n.Stored(first.ID).Task, "new")
	})
}

func TestALateRenameMergesAndParkedItemsKeepTheirKeys(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		var keys []string
		export := func(name, renamedFrom string, ids ...string) task.Task {
			rows := func(context.Context, task.Selection) iter.Seq2[task.Item, error] {
				return func(yield func(task.Item, error) bool) {
					for _, id := range ids {
						if !yield(task.Item{ID: id}, nil) {
							return
						}
					}
				}
			}
			return task.Task{Name: name, RenamedFrom: renamedFrom, Action: failing(&keys), Items: &task.Items{Select: rows}}
		}
		replace := func(tasks ...task.Task) { n.Must(n.Tasks.Replace(t.Context(), tasks)) }
		adviceOn := func() string {
			all, err := advice.ForTaskRenames(t.Context(), n.Node().DB, n.Tasks.All())
			n.Must(err)
			return fmt.Sprint(all)
		}
		replace(export("order.export", "", "1", "2"))
		n.Run("order.export")
		n.Clock.Advance(time.Second)
		replace(export("erp.export", "", "2", "3"), payout("unrelated", ""))
		n.Run("erp.export")
		if got := adviceOn(); !strings.Contains(got, "renamed_from: order.export") || strings.Contains(got, "unrelated") {
			t.Errorf("the advice is %s", got)
		}

		replace(export("erp.export", "order.export", "1"))

		want(t, "advice", adviceOn(), "[]")
		groups, err := n.Failures.Groups(t.Context())
		n.Must(err)
		if len(groups) != 1 || groups[0].Queue != "erp.export" || groups[0].Count != 3 {
			t.Errorf("the parked items are %+v", groups)
		}
		n.Clock.Advance(time.Hour)
		n.Run("erp.export")
		if len(keys) != 5 || keys[4] != keys[0] {
			t.Errorf("item 1 was tried first and last, and the keys are %v", keys)
		}
	})
}

func TestRenamingBackAndUsingAnOldNameAgain(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		replace := func(tasks ...task.Task) error { return n.Tasks.Replace(t.Context(), tasks) }
		n.Must(replace(payout("a", "")))
		n.Run("a")
		n.Must(replace(payout("b", "a")))
		n.Must(replace(payout("a", "b")))
		want(t, "renamed back", n.Run("a").Reason, task.AlreadyRan)
		want(t, "a taken name", strings.Contains(fmt.Sprint(replace(payout("c", "b"))), "renamed_from: a"), true)
		want(t, "a defined name", strings.Contains(fmt.Sprint(replace(payout("a", ""), payout("c", "a"))), "still defined"), true)

		n.Must(replace(payout("a", ""), payout("b", "")))
		want(t, "the name that is used again", n.Run("b").Status, task.OK)
		want(t, "the other", n.Run("a").Reason, task.AlreadyRan)
	})
}
