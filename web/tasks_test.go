package web

import (
	"context"
	"fmt"
	"regexp"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/task"
	"github.com/belfry-cron/belfry/views"
)

func TestRunNowReportsAShortRun(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.define(
			task.Task{
				Name:   "clean",
				Action: succeed,
				Params: map[string]task.Param{"days": {Default: "30", Pattern: regexp.MustCompile(`\d+`)}},
			},
			task.Task{Name: "broken", Action: action.Command{Script: "{ printf a; printf '<%.0s' $(seq 600); } >&2; exit 1"}},
		)
		browser := s.signedIn(auth.Operator)

		started := browser.post("/tasks/clean/run", "back", "/tasks", "date", "2020-02-29", "param.days", "7").
			redirectsTo("/tasks")
		s.wantAudit("operator", "task.run", "clean", "date=2020-02-29", `days="7"`)
		run := s.runs()[0]
		if run.Trigger != task.Manual || run.Who != "operator" || run.Date != "2020-02-29" || run.Params["days"] != "7" {
			t.Errorf("run = %+v", run)
		}
		browser.header.Set(views.RefreshHeader, "1")
		started.says().without("clean finished")
		browser.header.Del(views.RefreshHeader)
		started.says("clean finished")
		started.says().without("clean finished")

		browser.post("/tasks/clean/run", "date", "2021-02-29").want(200, "write a day that exists as YYYY-MM-DD")
		browser.post("/tasks/gone/run").says(`"gone"`)
		browser.post("/tasks/broken/run").redirectsTo("/tasks/broken").says("broken failed: a<<<").without("<<")
		browser.get("/tasks/gone").want(404)
	})
}

func TestALongRunLeadsToItsPageHoldsTheLockAndCanBeCancelled(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		slow, _ := gated()
		s.define(task.Task{Name: "slow", Action: slow})
		s.moment = time.Millisecond
		first := s.signedIn(auth.Operator)
		second := s.signedIn(auth.Admin)

		started := first.post("/tasks/slow/run")
		page := views.RunPath(s.runs()[0].ID)
		started.redirectsTo(page).says("slow has started")

		refused := second.post("/tasks/slow/run").says("slow was skipped")
		if !regexp.MustCompile(`slow was skipped: [^<]*operator`).MatchString(refused.body) {
			t.Errorf("the flash does not say who has the lock:\n%s", refused.body)
		}
		second.get("/locks").want(200, "cron.slow", "operator")
		second.post("/locks/release", "name", "cron.slow", "back", "/locks").says("holder is alive").without("is released")

		second.post(page + "/cancel").says("is being cancelled")
		s.wantAudit("admin", "run.cancel")
		s.awaitStatus(task.Cancelled)
		second.post(page+"/cancel", "back", page).says("already ended")
	})
}

func TestPauseAndGuard(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.define(task.Task{Name: "mail", Action: succeed, AtMostOncePer: time.Hour})
		browser := s.signedIn(auth.Operator)
		cron := s.withToken(cronSecret)

		browser.post("/tasks/mail/pause").says("mail is paused")
		s.wantAudit("operator", "task.pause", "mail")
		cron.get("/cron/mail").want(200, "paused")
		browser.post("/tasks/mail/run").says("mail finished")
		browser.post("/tasks/mail/resume").says("no longer paused")
		s.wantAudit("operator", "task.resume")

		browser.post("/tasks/mail/run").says("mail was skipped")
		browser.post("/tasks/mail/run", "force", "1").says("mail finished")
		s.wantAudit("operator", "task.run", "force")
		browser.get("/locks").want(200, views.ResetGuardPath("mail"))
		browser.post("/tasks/mail/reset-guard").says("is reset")
		s.wantAudit("operator", "guard.reset", "mail")
		cron.get("/cron/mail").want(200).without("skipped")
	})
}

func TestViewersSeeNoOutputAndNoButtons(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		const script = `echo "<b>card $((40+2))</b>"; echo "{\"iban\": \"CZ$((60+5))\"}"`
		s.define(task.Task{Name: "feed", Action: action.Command{Script: script}})
		s.withToken(cronSecret).get("/cron/feed").want(200)
		page := views.RunPath(s.runs()[0].ID)

		s.signedIn(auth.Operator).get(page).want(200, "<b>card 42</b>", "CZ65", "/tasks/feed/run").without("<b>card")
		reader := s.signedIn(auth.Viewer)
		for _, path := range []string{page, "/runs", "/tasks", "/tasks/feed"} {
			reader.get(path).want(200, "feed").without("card 42", "CZ65", "/tasks/feed/run", "/tasks/feed/pause")
		}
	})
}

func TestRunsAreFilteredAndPaged(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.define(task.Task{Name: "often", Action: succeed}, task.Task{Name: "once", Action: succeed})
		run := func(name string) int64 {
			run, err := s.runner.Tasks.Run(t.Context(), task.Request{Task: name, Trigger: task.CLI})
			must(t, err)
			return run.ID
		}
		link := func(id int64) string { return fmt.Sprintf(`"/runs/%d"`, id) }
		oldest := run("often")
		boundary := run("often")
		for range pageSize - 1 {
			run("often")
		}
		other := run("once")
		browser := s.signedIn(auth.Viewer)

		next := views.RunsPath(task.Filter{Task: "often", After: boundary})
		browser.get("/runs?task=often").want(200, link(boundary), next).without(link(oldest), link(other))
		browser.get(next).want(200, link(oldest)).without(link(boundary))
		browser.get("/runs?status=error").want(200).without(link(other))
		browser.get("/runs?task=%ff%00").want(200).without(link(other))
		browser.get("/runs?status=fine").want(400, "Status must be one of")
		browser.get("/runs?after=x").want(400)
		browser.get("/runs/99999").want(404)
		browser.get("/runs/x").want(404)
	})
}

func TestAStaleLockCanBeReleased(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.define(task.Task{Name: "feed", Action: succeed})
		now := s.node.DB.Now()
		must(t, s.node.DB.InsertLock(t.Context(), db.InsertLockParams{
			Name: "cron.feed", Token: "left", NodeID: 999, Holder: "a crashed run",
			AcquiredAt: now, ExpiresAt: now.Add(time.Hour),
		}))
		browser := s.signedIn(auth.Operator)
		cron := s.withToken(cronSecret)
		cron.get("/cron/feed").want(200, "already_running")
		browser.get("/locks").want(200, "a crashed run", views.PathReleaseLock)

		browser.post("/locks/release", "name", "cron.feed").says("cron.feed is released")

		s.wantAudit("operator", "lock.release", "cron.feed")
		cron.get("/cron/feed").want(200, `"status":"ok"`)
		browser.post("/locks/release", "name", "cron.feed").says("Nobody holds")
	})
}

func TestASecretInAParamIsNotShownAndStillReachesTheAction(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		got := make(chan string, 1)
		s.define(task.Task{Name: "ping", Params: map[string]task.Param{"key": {Default: "Bearer " + cronSecret}},
			Action: action.Func(func(_ context.Context, in action.Input) error { got <- in.Params["key"]; return nil })})
		ops := s.signedIn(auth.Operator)
		api := s.withToken(apiSecret)

		shown := ops.get("/tasks/ping").want(200).without(cronSecret).capture(`name="param.key" value="(.*?)"`)
		ops.post("/tasks/ping/run", "param.key", shown+"!").want(200, "in place of a secret")
		ops.post("/tasks/ping/run", "param.key", shown)

		if key := <-got; key != "Bearer "+cronSecret {
			t.Errorf("the action got %q", key)
		}
		ops.get("/runs/1").want(200, shown).without(cronSecret)
		for _, path := range []string{"tasks", "runs", "runs/1"} {
			api.get("/api/v1/"+path).want(200, shown).without(cronSecret)
		}
	})
}
