package web

import (
	"html"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/lock"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/source"
	"github.com/belfry-cron/belfry/runner/task"
)

// submitHidden sends the page's form with this action, as a press of its button does.
func (r reply) submitHidden(action string) reply {
	r.client.site.t.Helper()
	_, rest, found := strings.Cut(r.body, `action="`+action+`"`)
	if !found {
		r.client.site.t.Fatalf("%s: no form posts to %s", r.what, action)
	}
	inside, _, _ := strings.Cut(rest, "</form>")
	var fields []string
	for _, m := range hiddenField.FindAllStringSubmatch(inside, -1) {
		fields = append(fields, m[1], html.UnescapeString(m[2]))
	}
	return r.client.post(action, fields...)
}

func TestStopNamesTheBackfillAndNotOneOfItsDays(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.define(dated(succeed))
		ops := s.signedIn(auth.Operator)
		request := task.Request{Task: "pay", Date: "2026-02-01", Through: "2026-02-28"}
		days := make(chan struct{})
		request.Progress = func(p task.Progress) {
			if p.Done == 1 || p.Done == 3 {
				days <- struct{}{}
				<-days
			}
		}
		ticket, err := s.runner.Tasks.Start(t.Context(), request)
		must(t, err)
		<-days
		shown := ops.get("/tasks/pay")
		days <- struct{}{}
		<-days

		stopped := shown.submitHidden("/backfills/1/stop")

		close(days)
		_, _ = ticket.Wait(t.Context()) // its error says that it was stopped
		stopped.says("is being stopped", "stopped with 25 days left", "cancelled by operator")
		s.wantDates("02-01 02-02 02-03")
		s.wantAudit("operator", "backfill.stop", "pay", "left=25")
		shown.submitHidden("/backfills/1/stop").says("has already stopped")
	})
}

func TestDiscardAsksFirstAndChecksAgain(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		pay, _ := failingOn("2026-02-07")
		s.define(dated(pay))
		ops := s.signedIn(auth.Operator)
		ops.post("/tasks/pay/run", "date", "2026-02-01", "through", "2026-02-28").says("22 days left")

		question := ops.get("/").submitHidden("/backfills/1/discard").
			says("Discard 22 days?", "<time>2026-02-07</time> to <time>2026-02-28</time>")
		ops.get("/").want(200, "22 days left")

		slow, _ := gated()
		s.define(dated(slow))
		ticket, err := s.runner.Tasks.Resume(t.Context(), 1, "vera")
		must(t, err)
		s.awaitStatus(task.Running)
		question.submitHidden("/backfills/1/discard").says("is running, so nothing was changed")
		ticket.Cancel("vera")
		_, err = ticket.Wait(t.Context())
		must(t, err)

		question.submitHidden("/backfills/1/discard").redirectsTo("/").says("discarded, with 22 days left")
		ops.get("/backfills/1/discard?back=/tasks").redirectsTo("/tasks")
	})
}

func TestADayThatHasHadItsOneAttemptIsNamed(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		const passedOver = "2026-02-14 is passed over: it has had its one attempt, is not done, and needs Force."
		failing, _ := failingOn("2026-02-14")
		pay := dated(failing)
		pay.OncePerDate = task.OnceAny
		s.define(pay)
		ops := s.signedIn(auth.Operator)
		ops.post("/tasks/pay/run", "date", "2026-02-12", "through", "2026-02-16").says("stopped at 2026-02-14", passedOver)

		page := ops.post("/backfills/1/resume").says("has reached its last day. " + passedOver)

		if tone := page.capture(`id="flash".*?data-tone="(\w+)"`); tone != "warning" {
			t.Errorf("the flash is %s, want a warning", tone)
		}
		ops.get("/notifications").want(200, "but 2026-02-14 is still not done").without("works again")
		ops.post("/tasks/pay/run", "date", "2026-02-13", "through", "2026-02-17").
			says("pay finished 1 day. It passed over 3 days that had already run. " + passedOver)
		ops.post("/tasks/pay/run", "date", "2026-02-13", "through", "2026-02-15").says("pay had no day to run. " + passedOver)
	})
}

func TestRunningADayBeforeItsTurnAsksFirst(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		pay := task.Task{Name: "pay", Action: succeed, OncePerDate: task.OnceSuccess}
		pay.Params = map[string]task.Param{"note": {Default: "none"}}
		s.define(pay)
		s.schedule(schedule.Task, "pay", "30 23 * * *")
		ops := s.signedIn(auth.Operator)

		question := ops.post("/tasks/pay/run", "date", "2026-03-03", "param.note", `"<b>`).
			want(200, "Run 2026-03-03 early?", "the run on Tue 3 Mar, 23:30 UTC will be skipped").without("<b>")
		s.wantDates("")

		question.submitHidden("/tasks/pay/run").says("pay finished")
		s.wantDates("03-03")
		s.wantAudit("operator", "task.run", `note="\"<b>"`)

		pay.Dates = task.Yesterday
		s.define(pay)
		ops.post("/tasks/pay/run", "date", "2026-02-27", "through", "2026-03-02").
			want(200, "Run 2026-03-02 early?", "the run on Tue 3 Mar, 23:30 UTC will be skipped")
		s.wantDates("03-03")
	})
}

func TestTheRunFormKeepsWhatWasTypedUnlessItRan(t *testing.T) {
	s := newSite(t, dbtest.SQLite(t), tokens)
	pay := dated(succeed)
	pay.Params = map[string]task.Param{"shop": {Default: "1", Pattern: regexp.MustCompile(`\d+`)}, "note": {Default: "none"}}
	s.define(pay)
	ops := s.signedIn(auth.Operator)

	ops.post("/tasks/pay/run", "month", "2025-12", "date", "2025-12-01", "through", "2025-12-24", "force", "1",
		"param.shop", `"><b>`, "param.note", "").
		want(200, "does not match", "December 2025", `name="date" value="2025-12-01"`, `name="through" value="2025-12-24"`,
			`name="param.shop" value=""><b>"`, `name="param.note" value=""`, `value="1" checked`, `data-refresh="0"`).
		without("<b>")
	s.wantDates("")

	typed := []string{"back", "/tasks/pay", "date", "2026-02-01", "param.shop", "7"}
	ops.post("/tasks/pay/run", typed...).says("pay finished", `name="param.shop" value="1"`)
	ops.post("/tasks/pay/run", typed...).
		want(200, "was skipped", "tick Force", `name="date" value="2026-02-01"`, `name="param.shop" value="7"`)
}

func TestAPausedTaskHasNoNextTime(t *testing.T) {
	s := newSite(t, dbtest.SQLite(t), tokens)
	s.define(task.Task{Name: "feed", Action: succeed})
	s.schedule(schedule.Task, "feed", "every 10m")
	ops := s.signedIn(auth.Operator)
	pages := []string{"/", "/schedules", "/tasks", "/tasks/feed"}
	for _, path := range pages {
		ops.get(path).want(200, "in 10 min")
	}

	ops.post("/tasks/feed/pause").want(303)

	for _, path := range pages {
		ops.get(path).want(200, "aused").without("in 10 min", "12:10")
	}
	s.advance(time.Hour)
	ops.get("/schedules").want(200, "Paused").without("Late")
}

func TestRunNowOfAJobScheduleSaysWhatBecameOfIt(t *testing.T) {
	s := newSite(t, dbtest.SQLite(t), tokens)
	s.defineJobs()
	s.schedule(schedule.Job, "mail", "@daily")
	must(t, s.runner.Jobs.SetPaused(t.Context(), "mail", true))
	ops := s.signedIn(auth.Operator)

	ops.post("/schedules/job/mail/run").says("A job of mail is queued. It waits until the type is resumed.")
	ops.post("/schedules/job/mail/run").says("No job was added", "See job #1").without("is queued")

	s.wantJobs(job.Pending, 1)
}

func TestReleaseAndResetApplyToWhatWasShown(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.define(task.Task{Name: "mail", Action: succeed, AtMostOncePer: time.Hour})
		ops := s.signedIn(auth.Operator)
		crash := func(token string) {
			now := s.node.DB.Now()
			must(t, s.node.DB.InsertLock(t.Context(), db.InsertLockParams{
				Name: "feeds", Token: token, NodeID: 999, Holder: token, AcquiredAt: now, ExpiresAt: now.Add(time.Hour),
			}))
		}
		crash("first holder")
		ops.post("/tasks/mail/run").says("mail finished")
		shown := ops.get("/locks")
		must(t, s.runner.Locks.ReleaseStale(t.Context(), "feeds"))
		s.advance(2 * time.Hour)
		crash("second holder")
		ops.post("/tasks/mail/run").says("mail finished")

		shown.submitHidden("/locks/release").says("nothing was changed", "second holder")
		current := shown.submitHidden("/tasks/mail/reset-guard").says("nothing was changed", "Run #2")

		current.submitHidden("/locks/release").says("feeds is released", "No lock is held")
		current.submitHidden("/tasks/mail/reset-guard").says("is reset", "No guard is up")
	})
}

func TestLocksShowWhoHoldsAndWhoWaitsForAnAppLock(t *testing.T) {
	address := dbtest.MySQL(t)
	s := newSite(t, dbtest.SQLite(t), tokens)
	shop, err := source.Open("shop", address)
	must(t, err)
	t.Cleanup(func() { must(t, shop.Close()) })
	app, err := dbtest.Pool(t, address).Conn(t.Context())
	must(t, err)
	defer func() { must(t, app.Close()) }()
	name := address[strings.LastIndex(address, "/")+1:] + ".feeds"
	slow, open := gated()
	defer open()
	s.define(task.Task{Name: "feed", Action: slow, AppLock: &lock.AppLock{Source: shop, Name: name}})
	s.schedule(schedule.Task, "feed", "every 10m")
	viewer := s.signedIn(auth.Viewer)
	viewer.get("/locks").want(200, name+" on shop", "Free")

	var connection string
	must(t, app.QueryRowContext(t.Context(), "SELECT CONNECTION_ID() FROM DUAL WHERE GET_LOCK(?, 0)", name).Scan(&connection))
	s.advance(13 * time.Minute)
	s.withToken(cronSecret).get(tickPath).want(200, `"runs":0`)
	viewer.get("/locks").want(200, "Held", "The application", "connection "+connection, "feed waits for it, due 3 min ago")
	s.withToken(apiSecret).get("/api/v1/locks").
		want(200, `"items":[]`, `"app_locks":[{"source":"shop"`, `"tasks":["feed"],"connection":`+connection)

	_, err = app.ExecContext(t.Context(), "DO RELEASE_LOCK(?)", name)
	must(t, err)
	_, err = s.runner.Tasks.Start(t.Context(), task.Request{Task: "feed", Who: "vera"})
	must(t, err)
	s.awaitStatus(task.Running)
	page := viewer.get("/locks")
	_, page.body, _ = strings.Cut(page.body, `id="app-locks"`)
	page.want(200, "Held", "the API of feed (vera)", "See run #1").without("The application")
}

func TestWorkOnANodeThatFellSilentHasAWarning(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		s := newSite(t, address, tokens)
		s.define(task.Task{Name: "feed", Action: succeed})
		viewer := s.signedIn(auth.Viewer)
		now := s.node.DB.Now()
		// These rows are what kill -9 leaves of a node in the middle of a run.
		id, err := s.node.DB.InsertNode(t.Context(), db.InsertNodeParams{
			Name: "web2:7", Role: "serve", StartedAt: now, SeenAt: now, ExpiresAt: now.Add(time.Minute),
		})
		must(t, err)
		_, err = s.node.DB.InsertRun(t.Context(), db.InsertRunParams{
			Task: "feed", TriggerKind: "cron", NodeID: id, NodeName: "web2:7", StartedAt: now, Status: "running",
		})
		must(t, err)
		viewer.get("/").want(200, "on web2:7").without("may have stopped")
		must(t, s.node.DB.InsertLock(t.Context(), db.InsertLockParams{
			Name: "cron.feed", Task: "feed", NodeID: id, NodeName: "web2:7", AcquiredAt: now, ExpiresAt: now.Add(time.Hour),
		}))
		viewer.get("/").want(200, "It may have stopped: web2:7 has lost a lock")

		s.advance(11 * time.Second)
		for _, path := range []string{"/", "/tasks", "/tasks/feed", "/runs", "/runs/1", "/jobs", "/locks"} {
			viewer.get(path).want(200, "web2:7 was last heard from 11 s ago", "may have stopped")
		}

		s.advance(time.Minute)
		must(t, s.runner.Upkeep(t.Context()))
		s.advance(3 * time.Hour)
		viewer.get("/nodes").want(200, "web2:7", "Dead", "Declared dead 3 h ago")
		viewer.get("/runs/1").want(200, "interrupted").without("may have stopped")
	})
}
