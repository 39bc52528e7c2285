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

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/lock"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/source"
	"github.com/belfry-cron/belfry/runner/task"
)

// site is a node with one schedule, named feed. Its clock starts at noon on Monday 2 March 2026.
type site struct {
	*runnertest.Node
	t *testing.T
}

var (
	idle    = task.Task{Action: runnertest.Nothing}
	failing = task.Task{Action: action.Func(func(context.Context, action.Input) error { return errors.New("no luck") })}
)

func on(expr string) schedule.Schedule { return schedule.Schedule{Spec: spec(expr)} }

func open(t *testing.T, address string, feed task.Task, s schedule.Schedule) site {
	t.Helper()
	feed.Name = "feed"
	n := site{runnertest.Open(t, address, feed), t}
	n.schedule(s)
	return n
}

func (n site) schedule(s schedule.Schedule) {
	n.t.Helper()
	s.Kind = schedule.Task
	s.Name = "feed"
	n.Must(n.Schedules.Define(n.t.Context(), s))
}

// tick moves the clock on, and counts the runs that then start.
func (n site) tick(d time.Duration) int {
	n.t.Helper()
	n.Clock.Advance(d)
	runs, err := n.Schedules.Tick(n.t.Context())
	n.Must(err)
	return runs
}

func (n site) serve() {
	var serving sync.WaitGroup
	serving.Go(func() { n.Schedules.Serve(n.t.Context()) })
	n.t.Cleanup(serving.Wait)
}

func (n site) state() schedule.State { return must(n.Schedules.List(n.t.Context()))[0] }

func (n site) next() string { return stamp(n.state().NextAt) }

// history has the runs of feed, oldest first.
func (n site) history() (lines []string) {
	for _, run := range slices.Backward(must(n.Runs.List(n.t.Context(), task.Filter{Task: "feed"}))) {
		line := fmt.Sprint(run.Trigger, " ", run.Date[5:], " ", run.Status, " ", run.Reason, " ", run.Who)
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return lines
}

func stamp(t *time.Time) string {
	if t == nil {
		return "never"
	}
	return t.Format("Jan 2 15:04:05")
}

func TestIntervalStartsWhenFirstSeenAndDoesNotDrift(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		n := open(t, address, idle, on("every 4m"))
		equal(t, "runs before it is due", 0, n.tick(3*time.Minute))
		n.schedule(on("every 4m"))
		equal(t, "runs of a late tick", 1, n.tick(90*time.Second))
		equal(t, "last", "Mar 2 12:04:30", stamp(n.state().LastAt))
		equal(t, "last run", task.Schedule, n.Stored(n.state().LastRunID).Trigger)
		equal(t, "next", "Mar 2 12:08:00", n.next())
		equal(t, "runs of a tick that is a moment early", 1, n.tick(209*time.Second))
		equal(t, "next after a restart", "Mar 2 12:12:00", open(t, address, idle, on("every 4m")).next())
	})
}

func TestEachDueTimeFiresOnceAcrossNodes(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		brief := task.Task{Action: action.Command{Script: "sleep 0.01"}}
		var nodes []site
		for range 3 {
			nodes = append(nodes, open(t, address, brief, on("* * * * *")))
		}
		for range 12 {
			var ticks sync.WaitGroup
			for _, n := range nodes {
				n.Clock.Advance(time.Minute)
				ticks.Go(func() { must(n.Schedules.Tick(t.Context())) })
			}
			ticks.Wait()
			equal(t, "runs of a node that looks 2s later", 0, nodes[0].tick(2*time.Second))
			nodes[0].Clock.Advance(-2 * time.Second)
		}
		equal(t, "history", slices.Repeat([]string{"schedule 03-02 ok"}, 12), nodes[0].history())
	})
}

func TestDowntimeIsCaughtUpOnceAndReported(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		n := open(t, address, idle, on("@hourly"))
		equal(t, "runs", 1, n.tick(8*time.Hour+30*time.Minute)+n.tick(time.Minute))
		equal(t, "missed", 7, n.state().Missed)
		equal(t, "warning", "the schedule missed 7 due times, starting at 2026-03-02 13:00 UTC",
			n.Stored(n.state().LastRunID).Warning)
		equal(t, "next", "Mar 2 21:00:00", n.next())
	})
}

func TestCatchUpNoneTellsDowntimeFromALateTick(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		n := open(t, address, idle, schedule.Schedule{Spec: spec("@hourly"), CatchUp: schedule.None})
		equal(t, "runs after downtime", 0, n.tick(8*time.Hour+30*time.Minute))
		equal(t, "missed", 8, n.state().Missed)
		equal(t, "runs of a tick five minutes late", 1, n.tick(35*time.Minute))

		// A server knows that it was not there.
		n.Clock.Advance(56 * time.Minute)
		n.serve()
		dbtest.Eventually(t, "22:00 is passed over", func() bool { return n.next() == "Mar 2 23:00:00" })
		equal(t, "runs in all", 1, len(n.history()))
		n.Clock.Advance(59 * time.Minute)
		dbtest.Eventually(t, "23:00 fires", func() bool { return len(n.history()) == 2 })
	})
}

func TestRunHasTheDateOnWhichItWasDue(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		auckland := must(time.LoadLocation("Pacific/Auckland"))
		n := open(t, address, task.Task{Action: runnertest.Nothing, Location: auckland}, on("30 1 * * *"))
		equal(t, "next", "Mar 2 12:30:00", n.next())
		n.tick(24 * time.Hour)
		equal(t, "history", []string{"schedule 03-03 ok"}, n.history())
	})
}

func TestBlockedScheduleStaysDue(t *testing.T) {
	patient := schedule.Schedule{Spec: spec("@hourly"), CatchUp: schedule.None}
	check := func(t *testing.T, n site, free func()) {
		equal(t, "runs while blocked", 0, n.tick(time.Hour)+n.tick(5*time.Minute)+n.tick(5*time.Minute))
		equal(t, "next", "Mar 2 13:00:00", n.next())
		free()
		n.tick(time.Minute)
		equal(t, "history", []string{"schedule 03-02 ok"}, n.history())
	}
	t.Run("by another task", func(t *testing.T) {
		dbtest.EachAddress(t, func(t *testing.T, address string) {
			gate := make(runnertest.Gate)
			other := runnertest.Open(t, address, task.Task{Name: "import", Lock: "shop", Action: gate})
			_, ticket := other.Start("import")
			check(t, open(t, address, task.Task{Lock: "shop", Action: runnertest.Nothing}, patient), func() {
				close(gate)
				other.Wait(ticket)
			})
		})
	})
	t.Run("by a dead holder", func(t *testing.T) {
		dbtest.EachAddress(t, func(t *testing.T, address string) {
			n := open(t, address, idle, patient)
			n.Exec(`INSERT INTO belfry_locks (name, token, node_id, node_name, holder, task, acquired_at, expires_at)
				VALUES ('cron.feed', 'token', 99, 'gone:1', 'cron', 'feed', '2026-03-02 11:00:00', '2026-03-03 00:00:00')`)
			check(t, n, func() { n.After(0) })
		})
	})
	t.Run("by a node that has yet to start its run", func(t *testing.T) {
		dbtest.EachAddress(t, func(t *testing.T, address string) {
			held := must(runnertest.Open(t, address).Locks.Acquire(t.Context(), lock.Request{Name: "cron.feed", Task: "feed"}))
			n := open(t, address, idle, patient)
			check(t, n, func() { n.Must(held.Release(t.Context())) })
		})
	})
	t.Run("by the application", func(t *testing.T) {
		address := dbtest.MySQL(t)
		shop := must(source.Open("shop", address))
		defer shop.Close()
		app := must(dbtest.Pool(t, address).Conn(t.Context()))
		name := address[strings.LastIndex(address, "/"):]
		defer app.Close()
		must(app.ExecContext(t.Context(), "DO GET_LOCK(?, 0)", name))
		n := open(t, address, task.Task{Action: runnertest.Nothing, AppLock: &lock.AppLock{Source: shop, Name: name}}, patient)
		check(t, n, func() { must(app.ExecContext(t.Context(), "DO RELEASE_LOCK(?)", name)) })
	})
}

func TestOneTickRunsTasksThatShareALock(t *testing.T) {
	n := open(t, dbtest.SQLite(t), task.Task{Lock: "shop", Action: runnertest.Nothing}, on("@hourly"))
	n.Define(task.Task{Name: "import", Lock: "shop", Action: runnertest.Nothing})
	n.Must(n.Schedules.Define(t.Context(), schedule.Schedule{Kind: schedule.Task, Name: "import", Spec: spec("@hourly")}))
	equal(t, "runs", 2, n.tick(time.Hour))
}

func TestSkipsUseUpTheDueTime(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		gate := make(runnertest.Gate)
		feed := task.Task{Action: gate, AtMostOncePer: 20 * time.Hour}
		a := open(t, address, feed, on("@hourly"))
		b := open(t, address, feed, on("@hourly"))
		_, ticket := a.Start("feed")
		b.tick(time.Hour)
		a.tick(time.Hour)
		a.tick(time.Hour)
		close(gate)
		equal(t, "skips of the streak", 2, a.Stored(a.Wait(ticket).ID+1).Count)
		a.tick(time.Hour)
		a.Must(a.Tasks.SetPaused(t.Context(), "feed", true))
		a.tick(time.Hour)
		a.Must(a.Tasks.SetPaused(t.Context(), "feed", false))
		a.tick(time.Minute)
		equal(t, "history", []string{
			"cron 03-02 ok", "schedule 03-02 skipped already_running",
			"schedule 03-02 skipped ran_recently", "schedule 03-02 skipped paused",
		}, a.history())
		equal(t, "next", "Mar 2 17:00:00", a.next())
	})
}

func TestStartThatCannotBeRecordedStaysDue(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		n := open(t, address, task.Task{Action: runnertest.Nothing}, on("@hourly"))
		n.Exec("ALTER TABLE belfry_runs RENAME TO away")
		n.Clock.Advance(time.Hour)
		if _, err := n.Schedules.Tick(t.Context()); !errors.Is(err, task.ErrUnavailable) {
			t.Errorf("Tick gives %v, want it unavailable", err)
		}
		n.Exec("ALTER TABLE away RENAME TO belfry_runs")
		equal(t, "runs", 1, n.tick(time.Minute))
	})
}
