package task_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/task"
	"github.com/belfry-cron/belfry/runner/timing"
)

// store writes runs as they are given, which lets ids and starts be in different orders.
func store(t *testing.T, n *runnertest.Node, runs []task.Run) {
	t.Helper()
	n.Must(n.Node().DB.Tx(t.Context(), func(tx *db.Tx) (err error) {
		for i, run := range runs {
			runs[i].ID, err = tx.InsertRun(t.Context(), db.InsertRunParams{
				Task: run.Task, TriggerKind: string(run.Trigger), BusinessDate: run.Date, Status: string(run.Status),
				StartedAt: run.StartedAt, EndedAt: run.EndedAt, NodeID: n.Node().Membership().ID,
			})
			if err != nil {
				return err
			}
		}
		return nil
	}))
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func matches(f task.Filter, run task.Run) bool {
	return (f.Task == "" || f.Task == run.Task) && (f.Status == "" || f.Status == run.Status) &&
		(f.Date == "" || f.Date == run.Date) && (f.Trigger == "" || f.Trigger == run.Trigger) &&
		!run.StartedAt.Before(f.Since) && (f.Until.IsZero() || run.StartedAt.Before(f.Until))
}

func TestEveryFilterPagesThroughExactlyItsRuns(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		random := rand.New(rand.NewPCG(7, 7))
		tokyo := time.FixedZone("", 9*3600)
		someTime := func() time.Time { return n.Clock.Now().Add(-time.Duration(random.IntN(40)) * 250 * time.Millisecond) }
		runs := make([]task.Run, 150)
		for i := range runs {
			runs[i] = task.Run{
				Task: pick(random, "a", "b"), Trigger: pick(random, task.Cron, task.Schedule, "own"), StartedAt: someTime(),
				Date:   pick(random, "2026-03-01", "2026-03-02"),
				Status: pick(random, task.OK, task.Failed, task.Skipped, task.Cancelled, task.Running),
			}
		}
		store(t, n, runs)

		for range 60 {
			f := task.Filter{
				Task: pick(random, "", "a"), Status: pick(random, "", "", task.Failed, task.Running),
				Date: pick(random, "", "2026-03-01"), Trigger: pick(random, "", "", task.Cron, "own", task.CLI), Limit: 13,
				Since: pick(random, time.Time{}, someTime().In(tokyo)), Until: pick(random, time.Time{}, someTime().In(tokyo)),
			}
			var want, got []int64
			for _, run := range slices.SortedFunc(slices.Values(runs), f.Compare) {
				if matches(f, run) {
					want = append(want, run.ID)
				}
			}
			for len(got) <= len(runs) {
				page, err := n.Runs.List(t.Context(), f)
				n.Must(err)
				if len(page) == 0 {
					break
				}
				for _, run := range page {
					got = append(got, run.ID)
					f.After = run.ID
				}
			}
			equal(t, fmt.Sprintf("runs of %+v", f), want, got)
		}
	})
}

func TestAPageFollowsARunThatWasRemoved(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		n.Define(task.Task{Name: "feed", Action: runnertest.Nothing})
		for range 3 {
			n.Run("feed")
			n.Clock.Advance(time.Second)
		}
		n.Exec("DELETE FROM belfry_runs WHERE id = 2")

		runs, err := n.Runs.List(t.Context(), task.Filter{Trigger: task.Cron, After: 2})

		n.Must(err)
		equal(t, "runs", []task.Run{n.Stored(1)}, runs)
	})
}

func TestDurationsCompareTheNewestSuccessesWithEarlierOnes(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		now := n.Clock.Now()
		var runs []task.Run
		add := func(name string, status task.Status, age, took time.Duration) {
			start := now.Add(-age)
			runs = append(runs, task.Run{Task: name, Trigger: task.Cron, Status: status, StartedAt: start, EndedAt: new(start.Add(took))})
		}
		for i := range timing.MaxCount + 20 {
			add("feed", task.OK, time.Duration(i+10)*time.Minute, time.Duration(i+1)*time.Second)
		}
		add("feed", task.OK, 8*24*time.Hour, 3*time.Second)
		add("feed", task.Failed, 48*time.Hour, time.Hour)
		add("other", task.OK, 48*time.Hour, time.Hour)
		store(t, n, runs)

		periods, err := n.Runs.Durations(t.Context(), "feed")

		n.Must(err)
		old := now.Add(-8 * 24 * time.Hour)
		equal(t, "periods", []timing.Period{
			{
				Name: timing.LastDay, Count: 200, First: now.Add(-209 * time.Minute), Last: now.Add(-10 * time.Minute),
				Median: 100500 * time.Millisecond, P95: 190 * time.Second,
			},
			{Name: timing.LastWeek},
			{Name: timing.Earlier, Count: 1, First: old, Last: old, Median: 3 * time.Second, P95: 3 * time.Second},
		}, periods)
	})
}
