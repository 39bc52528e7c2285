package web

import (
	"context"
	"errors"
	"html"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/advice"
	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/task"
)

const day = 24 * time.Hour

// The sites' clocks start at noon on Monday 2 March 2026.

func dated(a action.Action) task.Task {
	return task.Task{Name: "pay", Action: a, OncePerDate: task.OnceSuccess, Dates: task.Yesterday}
}

// failingOn is an action that fails for one date until mend is called.
func failingOn(date string) (a action.Action, mend func()) {
	var mended atomic.Bool
	return action.Func(func(_ context.Context, in action.Input) error {
		if in.Date == date && !mended.Load() {
			return errors.New("no <rates>")
		}
		return nil
	}), func() { mended.Store(true) }
}

func (s *site) expect(name, expr string) {
	s.t.Helper()
	spec, err := schedule.Parse(expr)
	must(s.t, err)
	must(s.t, s.runner.Schedules.Define(s.t.Context(), schedule.Schedule{
		Kind:   schedule.Task,
		Name:   name,
		Spec:   spec,
		Expect: true,
	}))
}

// wantDates checks the dates of the runs that were not skipped, oldest first.
func (s *site) wantDates(want string) {
	s.t.Helper()
	var dates []string
	for _, run := range slices.Backward(s.runs()) {
		if run.Status != task.Skipped {
			dates = append(dates, strings.TrimPrefix(run.Date, "2026-"))
		}
	}
	if got := strings.Join(dates, " "); got != want {
		s.t.Errorf("dates run: %s, want %s", got, want)
	}
}

// pick follows the link of a day in the calendar, as a browser with no JavaScript does.
func (r reply) pick(date string) reply {
	r.client.site.t.Helper()
	link := regexp.MustCompile(`href="([^"#]*)#calendar" data-date="` + date).FindStringSubmatch(r.body)
	if link == nil {
		r.client.site.t.Fatalf("%s: %s cannot be picked", r.what, date)
	}
	return r.client.get(html.UnescapeString(link[1])).want(200)
}

func TestTheCalendarShowsEachDateAndPicksWithoutJavaScript(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		pay, _ := failingOn("2026-03-03")
		s.define(dated(pay), task.Task{Name: "feed", Action: succeed})
		s.expect("pay", "0 1 * * *")
		s.advance(4 * day)
		ops := s.signedIn(auth.Operator)
		ops.post("/tasks/pay/run", "date", "").says("pay finished")
		ops.post("/tasks/pay/run", "date", "2026-03-03").says("pay failed")

		page := ops.get("/tasks/pay").
			want(200, `Sunday 1 March<`, "Monday 2 March: Missing", "Tuesday 3 March: Failed", "Thursday 5 March: Done",
				`Friday 6 March<`, "Missing: 2", "month=2026-02", "Until it succeeds", "it runs for yesterday").
			without(`data-date="2026-03-07"`)
		page.pick("2026-03-04").want(200, `name="date" value="2026-03-04"`, `name="through" value=""`).
			pick("2026-03-02").
			want(200, `name="date" value="2026-03-02"`, `name="through" value="2026-03-04"`,
				`name="back" value="/tasks/pay?month=2026-03"`).
			pick("2026-03-01").want(200, `name="date" value="2026-03-01"`, `name="through" value=""`)

		ops.get("/tasks/pay?month=2024-02").want(200, "Thursday 29 February", "No date of this month")
		ops.get("/tasks/pay?month=March").want(400, "YYYY-MM")
		ops.get("/tasks/feed").want(200, "/tasks/feed/run").without("Business dates")
		ops.get("/tasks/feed?month=2026-03").want(200, "Business dates").without("Missing")
		s.signedIn(auth.Viewer).get("/tasks/pay").want(200, "Tuesday 3 March: Failed").without("data-date", "/tasks/pay/run")
	})
}

func TestAStoppedBackfillIsResumedOrDiscarded(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		pay, mend := failingOn("2026-02-25")
		s.define(dated(pay))
		ops := s.signedIn(auth.Operator)

		ops.post("/tasks/pay/run", "date", "2026-02-24", "through", "2026-02-26").
			says("pay stopped at 2026-02-25: no <rates>", "/backfills/1/resume")
		s.wantAudit("operator", "task.run", "date=2026-02-24 through=2026-02-26")
		ops.get("/").
			want(200, "2 days left", "<time>2026-02-25</time> to <time>2026-02-26</time>", "no <rates>", "1 of 3 days").
			without("<rates>")
		ops.post("/tasks/pay/run", "date", "2026-02-25", "through", "2026-02-28").says("/backfills/2/discard")
		ops.post("/backfills/2/discard", "back", "/", "confirm", "1").redirectsTo("/").
			says("discarded, with 4 days left").without("/backfills/2/")
		s.wantAudit("operator", "backfill.discard", "pay")

		mend()
		ops.post("/backfills/1/resume").says("has reached its last day").without("/backfills/")
		s.wantAudit("operator", "backfill.resume", "pay", "left=2")
		ops.post("/backfills/1/resume").says("has finished or was discarded")
		ops.post("/tasks/pay/run", "date", "2026-02-24", "through", "2026-02-27").
			says("pay finished 1 day. It passed over 3 days")
		s.wantDates("02-24 02-25 02-25 02-25 02-26 02-27")

		ops.post("/tasks/pay/run", "through", "2026-02-27").want(200, "needs its first day")
		ops.post("/tasks/pay/run", "date", "2026-03-01", "through", "2026-03-03").want(200, "in the future")
	})
}

func TestARunningBackfillShowsItsProgress(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		slow, _ := gated()
		weekly := dated(slow)
		weekly.Dates = task.PreviousWeek
		s.define(weekly)
		s.moment = time.Millisecond
		ops := s.signedIn(auth.Operator)

		ops.post("/tasks/pay/run").redirectsTo("/tasks/pay").
			says("is running, with 7 days left", "0 of 7 days", "/backfills/1/stop").
			without("/backfills/1/resume", "/backfills/1/discard")
		ops.get("/tasks/pay?month=2026-02").want(200, "Monday 23 February: Running")
		ops.post("/backfills/1/discard").says("is running, so nothing was changed")
	})
}

func TestOnlyTheDashboardAndTheAPICanForceOrAskForARange(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.define(dated(succeed))
		ops := s.signedIn(auth.Operator)
		api := s.withToken(apiSecret)

		api.do("POST", "/api/v1/tasks/pay/run", `{"date":"2026-02-01","through":"2026-02-02"}`).want(200, `"status":"ok"`)
		s.withToken(cronSecret).get("/cron/pay?date=2026-02-01&through=2026-02-05&force=1").want(200, "already_ran")
		ops.post("/tasks/pay/run", "date", "2026-02-01").says("was skipped", "tick Force")
		s.wantDates("02-01 02-02")

		ops.post("/tasks/pay/run", "date", "2026-02-01", "force", "1").says("pay finished")
		s.wantAudit("operator", "task.run", "force date=2026-02-01")
		api.post("/api/v1/tasks/pay/run?date=2026-02-02&through=2026-02-03&force=1").want(200, `"status":"ok"`)
		s.wantAudit("api", "task.run", "force date=2026-02-02 through=2026-02-03")
		s.wantDates("02-01 02-02 02-01 02-02 02-03")
		api.post("/api/v1/tasks/pay/run?date=2026-02-02&through=2026-02-01").want(400, "invalid_date")
	})
}

func TestAnUnfinishedDateSaysSo(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		pay := dated(action.Command{Script: `echo '{"more": true}'`})
		pay.MaxBatches = 1
		s.define(pay)
		ops := s.signedIn(auth.Operator)

		ops.post("/tasks/pay/run").says("pay ended with work left for 2026-03-01", "Sunday 1 March: Unfinished")
		ops.get("/runs/1").want(200, "Unfinished", "its date is not done")
	})
}

func TestAnExpectedTaskIsWatchedThenLateThenMissed(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.define(task.Task{Name: "feed", Action: succeed})
		ops := s.signedIn(auth.Operator)
		cron := s.withToken(cronSecret)
		feed, _ := s.runner.Tasks.Get("feed")
		onItsOwn := advice.ForTask(feed, nil, nil, s.node.DB.Now())
		ops.get("/tasks/feed").want(200, "Advice", onItsOwn[0])
		s.expect("feed", "0 13 * * *")

		ops.get("/tasks/feed").want(200, "Expected at 13:00 every day").without(onItsOwn[0], "/disable")
		ops.get("/schedules").want(200, "Watched").without("/disable")
		s.advance(time.Hour + time.Minute)
		ops.get("/tasks").want(200, "Late").without("Missed", "Needs attention")
		s.advance(4 * time.Minute)
		ops.get("/tasks").want(200, "Missed").without("Late")
		ops.get("/").want(200, "feed did not run on Mon 2 Mar, 13:00 UTC")
		s.withToken(apiSecret).get("/api/v1/schedules").want(200, `"expect":true`, `"overdue_since":"2026-03-02T13:00:00Z"`)
		cron.get(tickPath).want(200)
		cron.get("/cron/feed").want(200)

		ops.get("/schedules").want(200, "Watched", "/runs/1")
		ops.get("/notifications").want(200, "Run missed", "Task recovered")
	})
}
