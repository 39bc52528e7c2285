package web

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/runner/task"
)

func TestEveryRouteRefusesThoseItIsNotFor(t *testing.T) {
	s := newSite(t, dbtest.SQLite(t), tokens)
	s.define(task.Task{Name: "feed", Action: succeed})
	reader := s.signedIn(auth.Viewer)
	actor := s.signedIn(auth.Operator)
	admin := s.signedIn(auth.Admin)
	otherSite := &client{site: s, jar: admin.jar, header: http.Header{"Sec-Fetch-Site": {"cross-site"}}}
	forPrograms := map[string]bool{"api": true, "cron": true, "healthz": true, "metrics": true}
	open := map[string]bool{"/healthz": true, "/static/*": true, "/login": true, "/login/oidc": true, "/login/oidc/callback": true}
	personal := map[string]bool{
		"/login":                  true,
		"/logout":                 true,
		"/account":                true,
		"/notifications/read":     true,
		"/notifications/:id/read": true,
	}

	for _, rt := range slices.Concat(s.pageRoutes(), s.api.Routes()) {
		path := strings.NewReplacer(":name", "feed", ":kind", "task", ":id", "1", "*", "feed").Replace(rt.Path)
		if forPrograms[root(path)] && !open[rt.Path] {
			for _, c := range []*client{s.stranger(), s.withToken("wrong"), admin} {
				c.do(rt.Method, path, "").want(403, `"code":"forbidden"`)
			}
			continue
		}
		if !open[rt.Path] {
			for _, c := range []*client{s.stranger(), s.withToken(apiSecret)} {
				if to := c.do(rt.Method, path, "").want(303).header.Get("Location"); !strings.HasPrefix(to, "/login") {
					t.Errorf("%s %s leads a stranger to %s", rt.Method, path, to)
				}
			}
		}
		if rt.Method != http.MethodGet {
			otherSite.do(rt.Method, path, "").want(403, "another site")
		}
		switch {
		case root(path) == "users", root(path) == "tokens":
			reader.do(rt.Method, path, "").want(403, "admin role")
			actor.do(rt.Method, path, "").want(403, "admin role")
		case root(path) == "audit", rt.Method != http.MethodGet && !personal[rt.Path]:
			reader.do(rt.Method, path, "").want(403, "operator role")
		}
	}
	s.withToken(cronSecret).get("/api/v1/tasks").want(403)
	s.stranger().get("/api/v1/tasks?token=" + apiSecret).want(403)
	s.wantAudit("admin", "user.sign_in")
}

func TestSignInAndOut(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		s := newSite(t, address, tokens)
		must(t, s.users.Add(t.Context(), "ops", password, auth.Operator))
		browser := s.stranger()

		browser.get("/runs?status=ok").redirectsTo("/login?next=%2Fruns%3Fstatus%3Dok").
			says(`name="username"`, "/runs?status=ok")
		browser.post("/login", "username", "ops", "password", "wrong one").
			want(401, "Wrong user name or password").without("wrong one")
		signedIn := browser.post("/login", "username", "Ops", "password", password, "next", "/runs?status=ok").
			redirectsTo("/runs?status=ok")
		cookie := signedIn.header.Get("Set-Cookie")
		if !strings.Contains(cookie, "HttpOnly") || !strings.Contains(cookie, "SameSite=Lax") ||
			strings.Contains(cookie, "Secure") {
			t.Errorf("cookie: %s", cookie)
		}
		browser.get("/").want(200, "ops", "No task needs attention")
		browser.get("/nothing").want(404, "ops")

		onOtherNode := newSite(t, address, tokens).stranger()
		session, _, _ := strings.Cut(signedIn.header.Get("Set-Cookie"), ";")
		onOtherNode.header.Set("Cookie", session)
		onOtherNode.get("/tasks").want(200)

		browser.post("/logout").redirectsTo("/login").says("You are signed out")
		s.wantAudit("ops", "user.sign_out")
		onOtherNode.get("/tasks").want(303)
	})
}

func TestRedirectsStayInTheDashboard(t *testing.T) {
	for _, target := range []string{
		"", "tasks", "https://example.com/", "//example.com", "///example.com", `/\example.com`, "/\t/example.com",
		"/../app", "/%2e%2e/app",
	} {
		if got := localPath(target, "/"); got != "/" {
			t.Errorf("localPath(%q) = %q", target, got)
		}
	}
	s := newSite(t, dbtest.SQLite(t), tokens)
	s.signedIn(auth.Viewer)
	s.stranger().post("/login", "username", "viewer", "password", password, "next", "//example.com").redirectsTo("/")
}

func TestSignInIsRateLimited(t *testing.T) {
	for name, tc := range map[string]struct {
		proxies     []netip.Prefix
		nextAddress int
	}{
		"a trusted proxy tells clients apart": {[]netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}, 303},
		"nobody else is believed":             {nil, 429},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, dbtest.SQLite(t), Options{TrustedProxies: tc.proxies})
			must(t, s.users.Add(t.Context(), "ops", password, auth.Operator))
			try := func(from int, password string) reply {
				c := s.stranger()
				c.header.Set("X-Forwarded-For", fmt.Sprint("192.0.2.", from))
				return c.post("/login", "username", "ops", "password", password)
			}

			for range 5 {
				try(1, "guess").want(401)
			}
			if after := try(1, password).want(429, "5 minutes").header.Get("Retry-After"); after != "300" {
				t.Errorf("Retry-After = %q", after)
			}
			try(2, password).want(tc.nextAddress)
			s.advance(5 * time.Minute)
			try(1, password).want(303)
		})
	}
}

func TestABaseURLNeedsASchemeAndAHost(t *testing.T) {
	for _, address := range []string{"ops.example.com", "ftp://ops.example.com", "https:///belfry", "https://:8080"} {
		if base, err := parseBaseURL(address); err == nil {
			t.Errorf("%s was read as %s", address, base)
		}
	}
}

func TestBehindAProxyWithAPrefix(t *testing.T) {
	for _, prefix := range []string{"/ops/belfry", "/cron"} {
		s := newSite(t, dbtest.SQLite(t), Options{BaseURL: "https://ops.example.com" + prefix + "/", CronToken: cronSecret})
		s.define(task.Task{Name: "feed", Action: succeed})
		must(t, s.users.Add(t.Context(), "ops", password, auth.Operator))

		for _, kept := range []string{prefix, ""} {
			browser := s.stranger()
			browser.header.Set("Origin", "https://ops.example.com")
			browser.get(kept + "/runs").redirectsTo(prefix + "/login?next=" + url.QueryEscape("/runs"))
			cookie := browser.post(kept+"/login", "username", "ops", "password", password).redirectsTo(prefix + "/").
				header.Get("Set-Cookie")
			if !strings.Contains(cookie, "Secure") || !strings.Contains(cookie, "Path="+prefix+";") {
				t.Errorf("cookie: %s", cookie)
			}
			session, _, _ := strings.Cut(cookie, ";")
			browser.header.Set("Cookie", session)

			browser.get(kept+"/").want(200, "Overview", prefix+"/tasks")
			browser.get(kept + "/cron/feed" + withCronToken).want(200)
			page := browser.get(kept+"/tasks/feed").want(200, "https://ops.example.com"+prefix+"/cron/feed").without(cronSecret)
			for _, link := range regexp.MustCompile(`(href|src|action)="(/[^"]*)"`).FindAllStringSubmatch(page.body, -1) {
				if !strings.HasPrefix(link[2], prefix+"/") {
					t.Errorf("link without the prefix: %s", link[0])
				} else if strings.Contains(link[2], "/static/") {
					s.stranger().get(kept + strings.TrimPrefix(link[2], prefix)).want(200)
				}
			}
			policy := page.header.Get("Content-Security-Policy")
			if !strings.Contains(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") {
				t.Errorf("policy: %s", policy)
			}
		}
	}
}
