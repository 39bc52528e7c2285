package rename_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/hold"
	"github.com/belfry-cron/belfry/runner/task"
)

// noting is a task that notes its name and date.
func noting(calls *[]string, name, renamedFrom string, after ...string) task.Task {
	note := action.Func(func(_ context.Context, in action.Input) error {
		*calls = append(*calls, in.Task+" "+in.Date)
		return nil
	})
	return task.Task{Name: name, RenamedFrom: renamedFrom, After: after, Action: note}
}

func TestARenameCarriesWhatAChainHasFinishedAndWhatIsDue(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		var calls []string
		run := func(name, date string) { n.Request(task.Request{Task: name, Trigger: task.CLI, Date: date}) }
		tick := func() string {
			calls = nil
			_, err := n.Tick(t.Context(), 1)
			n.Must(err)
			return fmt.Sprint(calls)
		}
		prices := noting(&calls, "prices", "")
		n.Define(noting(&calls, "stock", ""), prices, noting(&calls, "feed", "", "stock", "prices"))
		run("stock", "2026-02-27")
		run("prices", "2026-02-27")
		run("stock", "2026-02-28")

		renamed := []task.Task{noting(&calls, "levels", "stock"), prices, noting(&calls, "export", "feed", "levels", "prices")}
		n.Must(n.Tasks.Replace(t.Context(), renamed))

		want(t, "the date that was due", tick(), "[export 2026-02-27]")
		run("prices", "2026-02-28")
		want(t, "the date that was half finished", tick(), "[export 2026-02-28]")
	})
}

func TestARenameThatWaitsForARunKeepsWhatIsDue(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		var calls []string
		tick := func() {
			_, err := n.Tick(t.Context(), 1)
			n.Must(err)
		}
		gate := make(runnertest.Gate)
		stock := noting(&calls, "stock", "")
		n.Define(stock, task.Task{Name: "feed", After: []string{"stock"}, Action: gate})
		tick()
		n.Run("stock")
		_, ticket := n.Start("feed")
		n.Request(task.Request{Task: "stock", Trigger: task.CLI, Date: "2026-02-27"})

		n.Must(n.Tasks.Replace(t.Context(), []task.Task{stock, noting(&calls, "export", "feed", "stock")}))
		tick()
		close(gate)
		n.Wait(ticket)
		calls = nil
		n.After(0)
		tick()

		want(t, "the date that was due", fmt.Sprint(calls), "[export 2026-02-27]")
	})
}

func TestARenameDuringAHoldCarriesTheTriggersToMakeUp(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		var calls []string
		n.Define(noting(&calls, "old", ""))
		_, err := n.Hold.Begin(t.Context(), hold.Request{})
		n.Must(err)
		want(t, "the trigger", n.Request(task.Request{Task: "old", Trigger: task.Cron, Date: "2026-02-27"}).Reason, task.Held)

		n.Must(n.Tasks.Replace(t.Context(), []task.Task{noting(&calls, "new", "old")}))
		_, err = n.Hold.Release(t.Context())
		n.Must(err)
		_, err = n.Tick(t.Context(), 1)
		n.Must(err)

		want(t, "made up", fmt.Sprint(calls), "[new 2026-02-27]")
	})
}
