package task_test

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/task"
)

func TestSilentNodeIsRecoveredAndCannotOverwriteThat(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, silent *runnertest.Node) {
		// Like a remote handler, this action succeeds although it was told to stop.
		ignoreCancel := action.Func(func(ctx context.Context, _ action.Input) error {
			<-ctx.Done()
			return nil
		})
		stubborn := task.Task{Name: "a", AtMostOncePer: time.Hour, Action: ignoreCancel}
		silent.Define(stubborn)
		run, ticket := silent.Start("a")
		stubborn.Action = runnertest.Nothing
		other := runnertest.Open(t, silent.Address, stubborn)

		other.After(59 * time.Second)
		equal(t, "within the timeout", task.Running, other.Stored(run.ID).Status)
		other.After(time.Second)
		equal(t, "after the timeout", "interrupted", other.Stored(run.ID).Code)

		silent.After(time.Minute)
		equal(t, "what the silent node's caller hears", "interrupted", silent.Wait(ticket).Code)
		equal(t, "what stays recorded", task.Failed, other.Stored(run.ID).Status)
		equal(t, "the next run, with lock and guard free", task.OK, other.Run("a").Status)
		silent.Define(task.Task{Name: "b", Action: runnertest.Nothing})
		equal(t, "a run on the node that came back", task.OK, silent.Run("b").Status)
	})
}

func TestCancelReachesARunOnAnyNode(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		n.Define(task.Task{Name: "a", Action: make(runnertest.Gate)})
		for _, from := range []*runnertest.Node{n, runnertest.Open(t, n.Address)} {
			run, ticket := n.Start("a")
			n.Must(from.Tasks.Cancel(t.Context(), run.ID, "admin"))
			run = n.Wait(ticket)
			equal(t, "run", "cancelled: cancelled by admin", string(run.Status)+": "+run.Message)
			equal(t, "a second cancel", "not_running", task.ErrorCode(from.Tasks.Cancel(t.Context(), run.ID, "admin")))
		}
	})
}

func TestRunIsCancelledWhenItsLockIsTakenOver(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		n.Define(task.Task{Name: "a", LockTTL: 300 * time.Millisecond, Action: make(runnertest.Gate)})
		_, ticket := n.Start("a")

		n.Exec("UPDATE belfry_locks SET token = 'another'")

		run := n.Wait(ticket)
		equal(t, "run", "cancelled lock_lost", string(run.Status)+" "+run.Code)
		rows, err := n.Locks.List(t.Context())
		n.Must(err)
		equal(t, "rows left to the other holder", 1, len(rows))
	})
}

func TestShutdownCancelsWhatOutlastsItsTimeout(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		n.Define(task.Task{Name: "a", Action: make(runnertest.Gate)})
		run, _ := n.Start("a")

		n.Must(n.Close())

		equal(t, "code", "shutdown", runnertest.Open(t, n.Address).Stored(run.ID).Code)
		_, err := n.Tasks.Run(t.Context(), task.Request{Task: "a"})
		equal(t, "a later trigger", "unavailable", task.ErrorCode(err))
	})
}

func TestNothingRunsUnlessItsStartIsRecorded(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		calls := 0
		count := action.Func(func(context.Context, action.Input) error {
			calls++
			return nil
		})
		n.Define(task.Task{Name: "a", AtMostOncePer: time.Hour, Action: count})
		n.Exec("ALTER TABLE belfry_runs RENAME TO away")

		_, err := n.Tasks.Run(t.Context(), task.Request{Task: "a"})

		equal(t, "code", "unavailable", task.ErrorCode(err))
		contains(t, "error", err.Error(), "belfry_runs")
		equal(t, "calls", 0, calls)
		n.Exec("ALTER TABLE away RENAME TO belfry_runs")
		equal(t, "the next run, with lock and guard free", task.OK, n.Run("a").Status)
	})
}

func TestEndThatCouldNotBeRecordedIsWrittenByTheUpkeep(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		gate := make(runnertest.Gate)
		n.Define(task.Task{Name: "a", Action: gate})
		run, ticket := n.Start("a")
		n.Exec("ALTER TABLE belfry_runs RENAME TO away")
		close(gate)
		equal(t, "what the caller hears", task.OK, n.Wait(ticket).Status)
		n.Exec("ALTER TABLE away RENAME TO belfry_runs")
		equal(t, "before the upkeep", task.Running, n.Stored(run.ID).Status)

		n.After(time.Second)

		equal(t, "after the upkeep", task.OK, n.Stored(run.ID).Status)
	})
}

func TestOutcomeDoesNotDependOnStoringTheOutput(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		n.Define(task.Task{Name: "a", Action: action.Command{Script: "echo hi"}})
		n.Exec("DROP TABLE belfry_run_outputs")

		run := n.Stored(n.Run("a").ID)

		equal(t, "status", task.OK, run.Status)
		contains(t, "warning", run.Warning, "the output was not stored")
	})
}

func TestDatabaseThatIsDownRunsNothingAndLosesNoEnd(t *testing.T) {
	proxy := dbtest.StartProxy(t, dbtest.MySQL(t))
	gate := make(runnertest.Gate)
	n := runnertest.Open(t, proxy.Address(),
		task.Task{Name: "a", Action: gate}, task.Task{Name: "b", Action: runnertest.Nothing})
	run, ticket := n.Start("a")

	proxy.Cut()
	close(gate)
	for _, trigger := range []task.Trigger{task.Cron, task.Manual} {
		if _, err := n.Tasks.Run(t.Context(), task.Request{Task: "b", Trigger: trigger}); !errors.Is(err, task.ErrUnavailable) {
			t.Errorf("%s while the database is down: %v", trigger, err)
		}
	}
	proxy.Restore()

	n.Wait(ticket)
	equal(t, "the run that ended meanwhile", task.OK, n.Stored(run.ID).Status)
	equal(t, "its next run", task.OK, n.Run("a").Status)
}

func TestTaskWithNoWorkingLockSaysSoOrSkips(t *testing.T) {
	n := runnertest.Open(t, dbtest.SQLite(t),
		task.Task{Name: "bold", Action: runnertest.Nothing},
		task.Task{Name: "careful", Action: runnertest.Nothing, SkipOnLockError: true})
	address, _ := db.ParseAddress(n.Address)
	n.Must(os.RemoveAll(address.Path + "-locks"))
	n.Must(os.WriteFile(address.Path+"-locks", nil, 0o600))
	equal(t, "with the row alone", "", n.Run("careful").Warning)
	n.Exec("DROP TABLE belfry_locks")

	bold := n.Stored(n.Run("bold").ID)

	if bold.Status != task.OK || !strings.HasPrefix(bold.Warning, "ran unlocked") {
		t.Errorf("got %s with the warning %q", bold.Status, bold.Warning)
	}
	equal(t, "on_lock_error: skip", task.LockError, n.Run("careful").Reason)
}

func TestARecoveredRunIsReportedByItsOwnSettings(t *testing.T) {
	const died = "died or fell silent"
	for name, c := range map[string]struct {
		own       task.Task
		recoverer []task.Task
		want      string
	}{
		"a higher alert_after": {task.Task{}, []task.Task{{Name: "a", AlertAfter: 3, Action: runnertest.Nothing}}, "a failed: "},
		"a lower alert_after":  {task.Task{AlertAfter: 2}, []task.Task{{Name: "a", Action: runnertest.Nothing}}, ""},
		"no such task":         {task.Task{AlertAfter: 2}, nil, ""},
		"no such dated task":   {task.Task{Dates: task.Yesterday}, nil, "a failed for 2026-03-01: "},
	} {
		t.Run(name, func(t *testing.T) {
			runnertest.Each(t, func(t *testing.T, dying *runnertest.Node) {
				own := c.own
				own.Name = "a"
				own.Action = make(runnertest.Gate)
				dying.Define(own)
				run, _ := dying.Start("a")
				other := runnertest.Open(t, dying.Address, c.recoverer...)

				other.After(time.Minute)

				message := other.Stored(run.ID).Message
				contains(t, "the run's message", message, died)
				var want []string
				if c.want != "" {
					want = []string{c.want + message}
				}
				equal(t, "notifications", want, bellTexts(t, other))
			})
		})
	}
}
