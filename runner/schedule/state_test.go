package schedule_test

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/task"
)

func TestEnablingAgainDoesNotCatchUp(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		n := open(t, address, failing, retried("@hourly"))
		n.tick(time.Hour)
		n.Must(n.Schedules.SetEnabled(t.Context(), schedule.Task, "FEED", false))
		restarted := open(t, address, failing, retried("30 * * * *"))
		equal(t, "runs while disabled", 0, restarted.tick(5*time.Hour))
		equal(t, "next while disabled", "never", restarted.next())
		restarted.Must(restarted.Schedules.SetEnabled(t.Context(), schedule.Task, "feed", true))
		equal(t, "runs once enabled", 0, restarted.tick(time.Minute))
		equal(t, "next", "Mar 2 17:30:00", restarted.next())
		if err := n.Schedules.SetEnabled(t.Context(), schedule.Job, "feed", true); !errors.Is(err, schedule.ErrNotFound) {
			t.Errorf("enabling a schedule of another kind gives %v", err)
		}
	})
}

func TestNewestTimingIsInForceOnEveryNode(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		old := open(t, address, idle, on("0 13 * * *"))
		old.tick(0)
		newer := open(t, address, idle, on("0 15 * * *"))
		equal(t, "next while the new node fires nothing", "Mar 2 13:00:00", old.next())
		newer.tick(0)
		equal(t, "runs at the old time", 0, old.tick(time.Hour))
		equal(t, "runs at the new time", 1, old.tick(2*time.Hour))
		equal(t, "next", "Mar 3 15:00:00", old.next())
		equal(t, "expression shown", "0 15 * * *", old.state().Spec.String())

		old.schedule(schedule.Schedule{Spec: spec("0 15 * * *"), Location: must(time.LoadLocation("America/New_York"))})
		equal(t, "next in another zone", "Mar 2 20:00:00", newer.next())
	})
}

func TestTicksWithDifferentFilesStillFire(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		n := open(t, address, idle, on("every 4m"))
		runs := 0
		for range 4 {
			n.Clock.Advance(time.Minute)
			for _, expr := range []string{"every 1h", "every 4m"} {
				n.schedule(on(expr))
				runs += n.tick(0)
			}
		}
		equal(t, "runs", 1, runs)
	})
}

func TestDowntimeIsCaughtUpByTheNewTimes(t *testing.T) {
	for expr, runs := range map[string]int{"0 14 * * *": 1, "@yearly": 0} {
		n := open(t, dbtest.SQLite(t), idle, on("0 13 * * *"))
		n.Clock.Advance(3 * time.Hour)
		n.schedule(on(expr))
		equal(t, "runs of "+expr, runs, n.tick(0))
	}
}

func TestStateOfAScheduleThatIsLeftOutStays(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		n := open(t, address, idle, on("every 1h"))
		n.Must(n.Schedules.Replace(t.Context(), nil))
		equal(t, "runs", 0, n.tick(90*time.Minute))
		equal(t, "schedules", 0, len(must(n.Schedules.List(t.Context()))))
		n.schedule(on("every 1h"))
		equal(t, "next", "Mar 2 13:00:00", n.next())
	})
}

func TestJobScheduleWaitsForItsPreviousJob(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		var nodes []site
		for range 3 {
			n := site{runnertest.Open(t, address), t}
			n.Must(n.Jobs.Define(t.Context(), job.Type{Name: "ping", Action: runnertest.Nothing}))
			n.Must(n.Schedules.Define(t.Context(), schedule.Schedule{
				Kind: schedule.Job, Name: "ping", Spec: spec("every 4m"), Payload: json.RawMessage(`{"shop":7}`),
			}))
			nodes = append(nodes, n)
		}
		n := nodes[0]
		for range 3 {
			var ticks sync.WaitGroup
			for _, n := range nodes {
				n.Clock.Advance(4 * time.Minute)
				ticks.Go(func() { must(n.Schedules.Tick(t.Context())) })
			}
			ticks.Wait()
		}
		equal(t, "jobs", 1, must(n.Jobs.Count(t.Context(), job.Filter{})))
		equal(t, "next", "Mar 2 12:16:00", n.next())
		first := must(n.Jobs.Get(t.Context(), n.state().LastJobID))
		equal(t, "payload", `{"shop":7}`, string(first.Payload))
		equal(t, "max_attempts", 3, first.MaxAttempts)
		equal(t, "job of Run now while one is pending", first.ID, must(n.Schedules.EnqueueNow(t.Context(), "ping")))

		equal(t, "tick", runner.TickReport{Jobs: 1}, must(n.Tick(t.Context(), 20)))
		n.Clock.Advance(4 * time.Minute)
		equal(t, "tick at the next due time", runner.TickReport{Jobs: 1}, must(n.Tick(t.Context(), 20)))
		byHand := must(n.Schedules.EnqueueNow(t.Context(), "ping"))
		equal(t, "last job", byHand, n.state().LastJobID)
		equal(t, "jobs in all", 3, must(n.Jobs.Count(t.Context(), job.Filter{})))
		equal(t, "next after Run now", "Mar 2 12:20:00", n.next())
	})
}

func TestBadSchedulesAreRefused(t *testing.T) {
	n := runnertest.Open(t, dbtest.SQLite(t), task.Task{Name: "feed", Action: runnertest.Nothing},
		task.Task{Name: "clean", Action: runnertest.Nothing, Params: map[string]task.Param{
			"days": {Pattern: regexp.MustCompile(`\d+`)},
		}})
	daily := spec("@daily")
	good := schedule.Schedule{Kind: schedule.Task, Name: "feed", Spec: daily}
	for want, bad := range map[string]schedule.Schedule{
		"defined twice":         good,
		"its kind":              {Name: "feed", Spec: daily},
		"needs a Spec":          {Kind: schedule.Task, Name: "feed"},
		"no such task":          {Kind: schedule.Task, Name: "nothing", Spec: daily},
		"job type":              {Kind: schedule.Job, Name: "feed", Spec: daily},
		"days needs a default":  {Kind: schedule.Task, Name: "clean", Spec: daily},
		"once, none or dates":   {Kind: schedule.Task, Name: "feed", Spec: daily, CatchUp: "all"},
		"retries are for tasks": {Kind: schedule.Job, Name: "ping", Spec: daily, Retries: []time.Duration{time.Minute}},
		"not JSON":              {Kind: schedule.Job, Name: "ping", Spec: daily, Payload: json.RawMessage("{")},
	} {
		if err := n.Schedules.Define(t.Context(), good, bad); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Define gives %v, want %q in it", err, want)
		}
	}
	equal(t, "schedules", 0, len(must(n.Schedules.List(t.Context()))))
}
