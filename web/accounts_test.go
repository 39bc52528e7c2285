package web

import (
	"strings"
	"testing"

	"golang.org/x/crypto/bcrypt"

	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/runner/task"
)

func TestANewPasswordEndsTheWaitOnEveryNode(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		s := newSite(t, address, tokens)
		other := newSite(t, address, tokens)
		must(t, s.users.Add(t.Context(), "vera", password, auth.Viewer))
		boss := other.signedIn(auth.Admin)
		try := func(name, password string) reply {
			return s.stranger().post("/login", "username", name, "password", password)
		}
		exhaust := func(name string) {
			t.Helper()
			for range 5 {
				try(name, "a guess").want(401)
			}
			try(name, password).want(429)
		}

		exhaust("vera")
		boss.post("/users/1/role", "role", "operator").says("now operator")
		try("Vera", password).want(429)
		boss.post("/users/1/password", "password", "from the admin").says("has a new password")
		try("vera", "from the admin").want(303)

		// This is all that belfry user passwd does, in a process of its own.
		exhaust("vera")
		commandLine := auth.New(other.node.DB)
		commandLine.HashCost = bcrypt.MinCost
		must(t, commandLine.SetPassword(t.Context(), "vera", "from the shell"))
		try("vera", "from the shell").want(303)

		exhaust("newcomer")
		must(t, commandLine.Add(t.Context(), "newcomer", password, auth.Viewer))
		try("newcomer", password).want(303)
	})
}

func TestAUserNamedAPIIsToldApartFromTheToken(t *testing.T) {
	address := dbtest.SQLite(t)
	s := newSite(t, address, tokens)
	s.define(task.Task{Name: "feed", Action: succeed})
	must(t, s.users.Add(t.Context(), "old", password, auth.Operator))
	boss := s.signedIn(auth.Admin)
	boss.post("/users", "username", "API", "password", password, "role", "viewer").want(400, "stands for a program")
	// The first release allowed the name.
	_, err := dbtest.Pool(t, address).ExecContext(t.Context(), "UPDATE belfry_users SET name = 'api' WHERE name = 'old'")
	must(t, err)

	person := s.stranger()
	person.post("/login", "username", "api", "password", password).want(303)
	s.wantAudit("user:api", "user.sign_in")
	person.post("/tasks/feed/run").says("feed finished")
	s.wantAudit("user:api", "task.run")
	s.withToken(apiSecret).post("/api/v1/tasks/feed/run").want(200)
	s.wantAudit("api", "task.run")
	if runs := s.runs(); runs[0].Who != "api" || runs[1].Who != "user:api" {
		t.Errorf("the runs are by %q and %q", runs[1].Who, runs[0].Who)
	}

	person.post("/account", "old_password", password, "password", "a newer one", "repeat", "a newer one").says("is changed")
	boss.get("/users/1").want(200, "who=user%3Aapi")
}

func TestDailyTrafficIsNotAudited(t *testing.T) {
	s := newSiteWithParams(t)
	s.defineJobs()

	s.withToken(apiSecret).do("POST", "/api/v1/jobs", `{"type": "mail"}`).want(200)
	s.withToken(apiSecret).do("POST", "/api/v1/queues/own/results", `{"succeeded": [1]}`).want(200)
	s.withToken(cronSecret).get("/cron/clean").want(200)
	s.withToken(cronSecret).get("/cron/belfry/tick").want(200)

	entries, err := s.audit.List(t.Context(), audit.Filter{}, 1)
	if err != nil || len(entries) > 0 {
		t.Errorf("the audit log holds %+v, %v", entries, err)
	}
}

func TestAShortAdminPasswordWorksAndGetsAWarning(t *testing.T) {
	s := newSite(t, dbtest.SQLite(t), Options{AdminPassword: "a", CronToken: cronSecret})

	s.stranger().post("/login", "username", "admin", "password", "a").want(303)

	if log := s.log.String(); strings.Count(log, "easy to guess") != 1 || !strings.Contains(log, "the admin password") {
		t.Errorf("the log should warn of the password alone:\n%s", log)
	}
}
