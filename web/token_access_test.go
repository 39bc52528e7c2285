package web

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/internal/token"
	"github.com/belfry-cron/belfry/runner/hold"
	"github.com/belfry-cron/belfry/runner/task"
)

var canAll = []string{"read", "run", "enqueue", "operate"}

func (s *site) newSecret(request token.Request) string {
	s.t.Helper()
	_, secret, err := s.tokens.Add(s.t.Context(), "admin", request)
	must(s.t, err)
	return secret
}

func (s *site) withNamedToken(request token.Request) *client {
	s.t.Helper()
	return s.withToken(s.newSecret(request))
}

// abilityOf is what the manual says that a route takes. It does not look at the row's own access.
func abilityOf(row route.Route) string {
	switch {
	case root(row.Path) == "cron", row.OpenAPI.ID == "runTask":
		return "run"
	case row.Method == http.MethodGet:
		return "read"
	case row.OpenAPI.ID == "enqueue", row.OpenAPI.ID == "recordResults":
		return "enqueue"
	}
	return "operate"
}

// concernsAll has the routes that the manual closes to a limited token.
func concernsAll(row route.Route) bool { return row.Path == "/api/v1/hold" || row.Path == tickPath }

func fillPath(path, name, id string) string {
	return strings.NewReplacer(":name", name, ":queue", name, "*", name, ":kind", "task", ":id", id).Replace(path)
}

func TestEveryRouteAdmitsExactlyTheTokensThatItIsFor(t *testing.T) {
	s := newSite(t, dbtest.SQLite(t), tokens)
	type holder struct {
		name   string
		client *client
		admits func(route.Route) bool
	}
	nowhere := func(route.Route) bool { return false }
	holders := []holder{
		{"a stranger", s.stranger(), nowhere},
		{"a viewer", s.signedIn(auth.Viewer), nowhere},
		{"an operator", s.signedIn(auth.Operator), nowhere},
		{"an admin", s.signedIn(auth.Admin), nowhere},
		{"a guess", s.withToken("belfry_" + strings.Repeat("a", 26)), nowhere},
		{"an expired token", s.withNamedToken(token.Request{Name: "expired", Can: canAll, Expires: "1m"}), nowhere},
		{"a removed token", s.withNamedToken(token.Request{Name: "removed", Can: canAll}), nowhere},
		{"the api_token", s.withToken(apiSecret), func(row route.Route) bool { return root(row.Path) != "cron" }},
		{"the cron_token", s.withToken(cronSecret), func(row route.Route) bool { return root(row.Path) == "cron" }},
	}
	const firstToken = 4
	for _, can := range canAll {
		holders = append(holders, holder{
			"a token that can " + can,
			s.withNamedToken(token.Request{Name: can, Can: []string{can}, Expires: "2m"}),
			func(row route.Route) bool { return abilityOf(row) == can },
		}, holder{
			"the shop's token that can " + can,
			s.withNamedToken(token.Request{Name: "shop-" + can, Can: []string{can}, Only: "shop_a.*"}),
			func(row route.Route) bool { return abilityOf(row) == can && !concernsAll(row) },
		})
	}
	must(t, s.tokens.Remove(t.Context(), "admin", "removed"))
	s.advance(time.Minute)

	for _, row := range s.api.Routes() {
		for _, h := range holders {
			r := h.client.do(row.Method, fillPath(row.Path, "shop_a.none", "1"), "")
			want := row.Path == "/healthz" || h.admits(row)
			if admitted := r.status != http.StatusForbidden; admitted != want || r.status >= 500 {
				t.Errorf("%s by %s: %d %.200s, want admitted %t", r.what, h.name, r.status, r.body, want)
			}
		}
	}
	for _, row := range slices.DeleteFunc(s.pageRoutes(), func(row route.Route) bool { return row.Access == route.Anyone }) {
		for _, h := range holders[firstToken:] {
			r := h.client.do(row.Method, fillPath(row.Path, "shop_a.none", "1"), "").want(303)
			if to := r.header.Get("Location"); !strings.HasPrefix(to, "/login") {
				t.Errorf("%s leads %s to %s", r.what, h.name, to)
			}
		}
	}
}

func TestANamedTokenOpensTheTriggerURLUnderItsName(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		s := newSite(t, address, Options{})
		s.define(task.Task{Name: "shop_a.feed", Action: succeed})
		secret := s.newSecret(token.Request{Name: "Cron-A", Can: []string{"run"}, Only: "shop_a.*", Expires: "90d"})

		s.withToken(secret).get("/cron/Shop_A/feed").want(200, `"status":"ok"`)
		s.stranger().get("/cron/shop_a/feed?token=" + secret).want(200)
		s.stranger().post("/cron/shop_a/feed", "token", secret).want(200)
		s.stranger().post("/api/v1/tasks/shop_a.feed/run?token=" + secret).want(403)
		s.withToken(secret).get("/cron/belfry.tick").want(404, "unknown_task")
		s.withToken(secret).get("/api/v1/runs").want(403, "a token that can read")
		s.withToken(secret).post("/api/v1/tasks/shop_a.feed/run").want(200)

		s.wantAudit("token:cron-a", "task.run", "shop_a.feed")
		if runs := s.runs(); len(runs) != 4 || runs[3].Who != "token:cron-a" {
			t.Errorf("the runs are %+v", runs)
		}
		if err := s.users.Add(t.Context(), "token:cron-a", password, auth.Admin); err == nil {
			t.Error("a user took the token's name")
		}
		s.advance(90 * 24 * time.Hour)
		s.withToken(secret).get("/cron/shop_a/feed").want(403, "has expired")
		if strings.Contains(s.log.String(), secret) {
			t.Error("the token is in the log")
		}
	})
}

func TestOnlyATokenThatCouldEndAPauseStartsABackfill(t *testing.T) {
	s := newSite(t, dbtest.SQLite(t), tokens)
	s.define(task.Task{Name: "shop_a.feed", Action: succeed})
	must(t, s.runner.Tasks.SetPaused(t.Context(), "shop_a.feed", true))
	const path, days = "/api/v1/tasks/shop_a.feed/run", `{"date": "2026-02-01", "through": "2026-02-01"}`

	runs := s.withNamedToken(token.Request{Name: "runs", Can: []string{"run"}})
	runs.do(http.MethodPost, path, days).want(403, "a backfill runs even when its task is paused")
	shop := s.withNamedToken(token.Request{Name: "shop", Can: []string{"run", "operate"}, Only: "shop_a.*"})
	shop.do(http.MethodPost, path, days).want(200, `"status":"ok"`)

	if runs := s.runs(); len(runs) != 1 {
		t.Errorf("the runs are %+v", runs)
	}
}

func TestOnlyATokenThatCouldEndTheHoldForcesARun(t *testing.T) {
	s := newSite(t, dbtest.SQLite(t), tokens)
	s.define(task.Task{Name: "shop_a.feed", Action: succeed})
	_, err := s.runner.Hold.Begin(t.Context(), hold.Request{})
	must(t, err)
	const force = "/api/v1/tasks/shop_a.feed/run?force=1"

	s.withNamedToken(token.Request{Name: "runs", Can: []string{"run"}}).post(force).want(403, "force overrides a hold")
	s.withNamedToken(token.Request{Name: "shop", Can: canAll, Only: "shop_a.*"}).post(force).want(403, "force overrides a hold")
	s.withNamedToken(token.Request{Name: "ops", Can: []string{"run", "operate"}}).post(force).want(200, `"status":"ok"`)

	if runs := s.runs(); len(runs) != 1 {
		t.Errorf("the runs are %+v", runs)
	}
}

func TestATokensUseIsNotedEveryTenMinutes(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		reader := s.withNamedToken(token.Request{Name: "reader", Can: []string{"read"}})
		start := s.node.DB.Now()
		for _, step := range []struct{ wait, noted time.Duration }{{0, 0}, {9 * time.Minute, 0}, {time.Minute, 10 * time.Minute}} {
			s.advance(step.wait)
			reader.get("/api/v1/tasks").want(200)
			all, err := s.tokens.List(t.Context())
			must(t, err)
			if used := all[0].LastUsedAt; used == nil || used.Sub(start) != step.noted {
				t.Errorf("last used at %v, want %s after %s", used, step.noted, start)
			}
		}
	})
}
