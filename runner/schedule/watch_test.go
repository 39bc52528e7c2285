package schedule_test

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/lock"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/task"
)

const day = 24 * time.Hour

func expecting(expr string) schedule.Schedule {
	return schedule.Schedule{Spec: spec(expr), Expect: true}
}

// notifications has the notifications, oldest first.
func (n site) notifications() (texts []string) {
	for _, note := range slices.Backward(must(n.Bell.List(n.t.Context(), 0, 0, 100))) {
		texts = append(texts, note.Text)
	}
	return texts
}

func TestRunThatDoesNotComeRingsOnceAcrossNodes(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		n := open(t, address, idle, expecting("0 13 * * *"))
		other := open(t, address, idle, expecting("0 13 * * *"))
		equal(t, "runs that Belfry starts", 0, n.tick(time.Hour+5*time.Minute-time.Second))
		equal(t, "late since", "Mar 2 13:00:00", stamp(n.state().OverdueSince))
		equal(t, "notifications within the grace", nil, n.notifications())

		n.tick(time.Second)
		other.tick(3 * day)
		n.tick(3 * day)
		n.Run("feed")
		n.tick(time.Hour)

		equal(t, "notifications", []string{
			"feed did not run at 2026-03-02 13:00 UTC.", "feed has run again after it was missed.",
		}, n.notifications())
		equal(t, "next expected", "Mar 6 13:00:00", n.next())
	})
}

func TestWhatCountsAsARun(t *testing.T) {
	guarded := task.Task{Action: runnertest.Nothing, AtMostOncePer: 9 * day}
	for name, c := range map[string]struct {
		feed   task.Task
		before func(site)
		missed bool
	}{
		"a run from a clock that is ahead": {idle, func(n site) { n.Clock.Advance(-3 * time.Second); n.Run("feed") }, false},
		"a run long before":                {idle, func(n site) { n.Clock.Advance(-10 * time.Minute); n.Run("feed") }, true},
		"a run that fails":                 {failing, func(n site) { n.Run("feed") }, false},
		"a skip by the guard": {guarded, func(n site) {
			n.Clock.Advance(-30 * time.Minute)
			n.Run("feed")
			n.Clock.Advance(30 * time.Minute)
			n.Run("feed")
		}, false},
		"a skip for a held lock": {idle, func(n site) {
			l := must(n.Locks.Acquire(n.t.Context(), lock.Request{Name: "cron.feed"}))
			n.Run("feed")
			n.Must(l.Release(n.t.Context()))
		}, true},
		"a pause that has ended": {idle, func(n site) {
			n.Must(n.Tasks.SetPaused(n.t.Context(), "feed", true))
			n.tick(2 * day)
			n.Must(n.Tasks.SetPaused(n.t.Context(), "feed", false))
		}, false},
	} {
		t.Run(name, func(t *testing.T) {
			dbtest.EachAddress(t, func(t *testing.T, address string) {
				n := open(t, address, c.feed, expecting("0 13 * * *"))
				n.Clock.Advance(time.Hour)
				c.before(n)
				n.tick(time.Hour)
				equal(t, "missed", c.missed, must(n.Tasks.State(t.Context(), "feed")).Missed)
			})
		})
	}
}

func TestDowntimeIsReportedAlthoughItIsCaughtUp(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		n := open(t, address, idle, on("0 * * * *"))
		for range 3 {
			n.tick(time.Hour)
		}
		equal(t, "notifications while on time", nil, n.notifications())

		equal(t, "runs", 1, n.tick(8*time.Hour+30*time.Minute))

		equal(t, "notifications", []string{
			"feed did not run at 2026-03-02 16:00 UTC, and has missed 8 times in all.",
			"feed has run again after it was missed.",
		}, n.notifications())
	})
}

func TestCatchUpRunsEachDayThatWasDue(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		dated := task.Task{Action: runnertest.Nothing, OncePerDate: task.OnceSuccess, Dates: task.Yesterday}
		n := open(t, address, dated, on("0 1,2 * * tue,thu,fri"))

		n.tick(7 * day)

		equal(t, "history", []string{"schedule 03-02 ok", "schedule 03-04 ok", "schedule 03-05 ok"}, n.history())
		equal(t, "expected", []string{"2026-03-02", "2026-03-04", "2026-03-05"},
			must(n.Schedules.ExpectedDates(t.Context(), "feed", "2026-02-01", "2026-03-31")))
	})
}

func TestRetryOfAWeekGoesOnFromTheDayThatFailed(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		broken := "2026-03-07"
		weekly := on("0 12 * * mon")
		weekly.Retries = []time.Duration{time.Minute}
		failOnBroken := action.Func(func(_ context.Context, in action.Input) error {
			if in.Date == broken {
				return errors.New("no rates")
			}
			return nil
		})
		n := open(t, address, task.Task{Dates: task.PreviousWeek, Action: failOnBroken}, weekly)
		n.tick(7 * day)
		broken = ""

		n.tick(time.Minute)

		equal(t, "the end of the history", []string{
			"schedule 03-06 ok", "schedule 03-07 error", "schedule 03-07 ok retry 1 of 1", "schedule 03-08 ok retry 1 of 1",
		}, n.history()[4:])
	})
}
