package schedule_test

import (
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/task"
)

func TestARunKnowsHowLongItWaitedForItsLock(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		gate := make(runnertest.Gate)
		n.Define(task.Task{Name: "backup", Lock: "shop", Action: gate}, task.Task{Name: "feed", Lock: "shop", Action: runnertest.Nothing})
		spec, err := schedule.Parse("every 10m")
		n.Must(err)
		n.Must(n.Schedules.Define(t.Context(), schedule.Schedule{Kind: schedule.Task, Name: "feed", Spec: spec}))
		tickAfter := func(d time.Duration) {
			n.Clock.Advance(d)
			_, err := n.Tick(t.Context(), 1)
			n.Must(err)
		}
		tickAfter(0)
		due := n.Clock.Now().Add(10 * time.Minute)
		backup, ticket := n.Start("backup")
		tickAfter(11 * time.Minute)
		n.Clock.Advance(2 * time.Minute)
		close(gate)
		n.Wait(ticket)

		tickAfter(0)
		// This one is late too, but not for the lock.
		tickAfter(10 * time.Minute)

		runs, err := n.Runs.List(t.Context(), task.Filter{Task: "feed"})
		n.Must(err)
		if len(runs) != 2 || runs[0].WaitedSince != nil {
			t.Fatalf("got %+v, want two runs, of which the second did not wait", runs)
		}
		if waited := runs[1]; waited.WaitedSince == nil || !waited.WaitedSince.Equal(due) || waited.WaitedFor != backup.ID {
			t.Errorf("waited since %v for run %d, want since %v for run %d", waited.WaitedSince, waited.WaitedFor, due, backup.ID)
		}
	})
}
