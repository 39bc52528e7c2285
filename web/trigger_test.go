package web

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/task"
)

const withCronToken = "?token=" + cronSecret

func TestTriggerAnswers(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.define(
			task.Task{Name: "shop.feed", Action: action.Command{Script: `echo '{"products": 12}'`}},
			task.Task{Name: "shop.broken", Action: action.Command{Script: "echo no disk >&2; exit 3"}},
			task.Task{Name: "shop.guarded", Action: succeed, AtMostOncePer: time.Hour},
			task.Task{Name: "shop.paused", Action: succeed},
		)
		must(t, s.runner.Tasks.SetPaused(t.Context(), "shop.paused", true))
		cron := s.withToken(cronSecret)

		cron.get("/cron/shop/feed").want(200, `"status":"ok"`, `"products":12`, `"run_id":`)
		cron.post("/cron/Shop/FEED/").want(200, `"status":"ok"`)
		cron.get("/cron/shop/broken").want(500, `"status":"error"`, `"code":"exit_3"`, `"message":"no disk"`, `"run_id":`)
		cron.get("/cron/shop/guarded").want(200).without("ran_recently")
		cron.get("/cron/shop/guarded?force=1").want(200, `"status":"ok"`, `"skipped":"ran_recently"`)
		cron.get("/cron/shop/paused").want(200, `"status":"skipped"`, `"reason":"paused"`)
		cron.get("/cron/shop/nothing").want(404, `"code":"unknown_task"`, "shop.nothing")
		cron.get("/cron/shop/feed?date=1.2.2024").want(400, `"code":"invalid_date"`, "YYYY-MM-DD")
		cron.get("/cron/shop/feed?date=2999-01-01").want(400, `"code":"invalid_date"`)
		cron.get("/cron/shop/feed?wait=maybe").want(400, `"code":"invalid_param"`)
		cron.do(http.MethodPut, "/cron/shop/feed", "").want(405, `"code":"method_not_allowed"`)
	})
}

func TestTriggerNeedsItsToken(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.define(task.Task{Name: "feed", Action: succeed})
		stranger := s.stranger()

		known := stranger.get("/cron/feed?token=mistyped-secret").want(403, `"code":"forbidden"`)
		if unknown := stranger.get("/cron/nothing?token=mistyped-secret"); unknown.body != known.body {
			t.Errorf("an unknown task gets %s, a known one %s", unknown.body, known.body)
		}
		stranger.get("/cron/feed").want(403)
		s.withToken(apiSecret).get("/cron/feed").want(403)
		stranger.do(http.MethodHead, "/cron/feed", "").want(403)
		stranger.do(http.MethodHead, "/cron/feed"+withCronToken, "").want(200)
		if runs := s.runs(); len(runs) != 0 {
			t.Fatalf("ran: %+v", runs)
		}

		stranger.get("/cron/feed" + withCronToken).want(200)
		stranger.post("/cron/feed", "token", cronSecret).want(200)
		if log := s.log.String(); strings.Contains(log, "-secret") {
			t.Errorf("a token is in the log:\n%s", log)
		}
	})
}

func TestWithoutTokensTriggerAndAPIAreClosed(t *testing.T) {
	s := newSite(t, dbtest.SQLite(t), Options{})
	s.define(task.Task{Name: "feed", Action: succeed})

	s.stranger().get("/cron/feed?token=").want(403, "cron_token")
	s.withToken("").get("/api/v1/tasks").want(403, "api_token")
}

func TestTriggerPassesOnlyDeclaredParams(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.define(task.Task{Name: "clean", Action: succeed, Params: map[string]task.Param{
			"days": {Default: "30", Pattern: regexp.MustCompile(`[1-9][0-9]+`)},
			"note": {Default: "none"},
		}})
		cron := s.withToken(cronSecret)
		wantParams := func(days, note string) {
			t.Helper()
			if diff := cmp.Diff(map[string]string{"days": days, "note": note}, s.runs()[0].Params); diff != "" {
				t.Errorf("params (-want +got):\n%s", diff)
			}
		}

		cron.get("/cron/clean?days=45&utm=x").want(200)
		wantParams("45", "none")
		cron.post("/cron/clean?days=60", "note", "a&b; č").want(200)
		wantParams("60", "a&b; č")
		cron.get("/cron/clean?days=45x").want(400, `"code":"invalid_param"`, "days")
		cron.get("/cron/clean?days=%zz").want(400, `"code":"invalid_param"`)
		cron.post("/cron/clean", "note", strings.Repeat("x", 4097)).want(400, "4 KiB")

		cron.header.Set("Content-Type", "multipart/form-data; boundary=b")
		cron.do(http.MethodPost, "/cron/clean", "--b\r\nContent-Disposition: form-data; name=\"days\"\r\n\r\n90\r\n--b--\r\n").
			want(200)
		wantParams("90", "none")
	})
}

func TestTriggerThatDoesNotWait(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		slow, finish := gated()
		s.define(task.Task{Name: "slow", Action: slow}, task.Task{Name: "quick", Action: succeed})
		cron := s.withToken(cronSecret)

		cron.get("/cron/slow?wait=0").want(202, `"status":"started"`, `"run_id":`)
		cron.get("/cron/slow").want(200, `"status":"skipped"`, `"reason":"already_running"`)
		cron.get("/cron/slow?wait=0").want(200, `"reason":"already_running"`)
		finish()
		s.awaitStatus(task.OK)
		cron.get("/cron/quick?wait=0").want(202, `"status":"started"`)
	})
}

func TestHangingUpDoesNotStopTheRun(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		slow, finish := gated()
		s.define(task.Task{Name: "slow", Action: slow})
		ctx, hangUp := context.WithCancel(t.Context())
		returned := make(chan struct{})
		go func() {
			defer close(returned)
			request := httptest.NewRequestWithContext(ctx, http.MethodGet, "/cron/slow"+withCronToken, nil)
			s.ServeHTTP(httptest.NewRecorder(), request)
		}()

		s.awaitStatus(task.Running)
		hangUp()
		<-returned
		finish()

		s.awaitStatus(task.OK)
	})
}

func TestBodiesOverTheLimitAreRefused(t *testing.T) {
	s := newSite(t, dbtest.SQLite(t), tokens)
	s.define(task.Task{Name: "feed", Action: succeed})
	huge := strings.Repeat(" ", 8<<20+1)

	for path, token := range map[string]string{"/cron/feed": cronSecret, "/api/v1/tasks/feed/run": apiSecret} {
		// The first reader has a known length; the second is found out only by reading.
		for _, body := range []io.Reader{strings.NewReader(huge), io.MultiReader(strings.NewReader(huge))} {
			request := httptest.NewRequest(http.MethodPost, path, body)
			response := httptest.NewRecorder()
			request.Header.Set("Authorization", "Bearer "+token)
			request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
			s.ServeHTTP(response, request)
			if response.Code != 413 || !strings.Contains(response.Body.String(), "8 MiB") {
				t.Errorf("%s: %d %s", path, response.Code, response.Body)
			}
		}
	}
	if runs := s.runs(); len(runs) != 0 {
		t.Errorf("ran: %+v", runs)
	}
}

func TestDatabaseDown(t *testing.T) {
	link := dbtest.StartProxy(t, dbtest.MySQL(t))
	s := newSite(t, link.Address(), tokens)
	s.define(task.Task{Name: "feed", Action: action.Func(func(context.Context, action.Input) error {
		t.Error("the task ran without a record")
		return nil
	})})
	browser := s.signedIn(auth.Operator)

	link.Cut()
	s.stranger().get("/healthz").want(503, `"code":"unavailable"`)
	s.stranger().get("/cron/feed"+withCronToken).want(503, `"code":"unavailable"`)
	s.withToken(cronSecret).get("/cron/feed?wait=0").want(503, `"code":"unavailable"`)
	s.withToken(apiSecret).get("/api/v1/runs").want(503, `"code":"unavailable"`)
	browser.get("/tasks").want(503, "database")
	browser.get("/login").want(503)
	browser.post("/tasks/feed/run").want(503)
	s.stranger().post("/login", "username", "operator", "password", password).want(503)
	if log := s.log.String(); !strings.Contains(log, "request failed") || strings.Contains(log, "-secret") {
		t.Errorf("the log must have the failures and no token:\n%s", log)
	}

	link.Restore()
	dbtest.Eventually(t, "healthy again", func() bool { return s.stranger().get("/healthz").status == 200 })
	browser.get("/tasks").want(200, "feed")
}
