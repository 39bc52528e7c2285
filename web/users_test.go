package web

import (
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/views"
)

func (s *site) userPath(name string) string {
	s.t.Helper()
	user, err := s.node.DB.GetUser(s.t.Context(), name)
	must(s.t, err)
	return views.UserPath(user.ID)
}

func TestAnAdminManagesAUser(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		boss := s.signedIn(auth.Admin)
		ops := s.stranger()
		add := func(name, password, role string) reply {
			return boss.post("/users", "username", name, "password", password, "role", role)
		}
		add("<b>", password, "viewer").want(400, "Invalid user name").without("<b>", password)
		add("ops", "short", "operator").want(400, "too short", `value="ops"`, `value="operator" checked`)
		add("ops", password, "owner").want(400, "Unknown role")
		add(" Ops ", password, "viewer").says("Added ops as viewer")
		s.wantAudit("admin", "user.add", "ops viewer")
		add("OPS", password, "viewer").want(409, "is taken")

		path := s.userPath("ops")
		ops.post("/login", "username", "ops", "password", password).says().without(`href="/audit"`, `href="/users"`)
		boss.post(path+"/role", "role", "operator").says("The role of ops is now operator")
		s.wantAudit("admin", "user.role", "ops from viewer to operator")
		ops.get("/audit").want(200, `href="/audit"`).without(`href="/users"`)
		boss.post(path+"/role", "role", "viewer").want(303)
		ops.get("/audit").want(403)

		boss.post(path+"/password", "password", "short").says("too short")
		boss.post(path+"/password", "password", "a fresh one").says("signed out everywhere")
		s.wantAudit("admin", "user.password", "ops")
		ops.get("/").redirectsTo("/login")
		ops.post("/login", "username", "ops", "password", "a fresh one").redirectsTo("/")

		boss.post(path+"/remove").want(200, "Remove ops?")
		ops.get("/").want(200)
		boss.post(path+"/remove", "confirm", "1").says("Removed ops")
		s.wantAudit("admin", "user.remove", "ops")
		ops.get("/").redirectsTo("/login")
		boss.get(path).want(404)
		boss.post(path+"/role", "role", "admin").says("No such user")
	})
}

func TestTheLastAdminStays(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		boss := s.signedIn(auth.Admin)
		ops := s.signedIn(auth.Operator)
		path := s.userPath("admin")
		boss.get(path).want(200, "The last admin").without("/remove", "/role")
		boss.post(path+"/role", "role", "viewer").says("The last admin cannot")
		boss.post(path+"/remove", "confirm", "1").says("The last admin cannot")
		boss.post(path+"/password", "password", "without the old").redirectsTo("/account")

		boss.post(s.userPath("operator")+"/role", "role", "admin").want(303)
		boss.post(path+"/role", "role", "viewer").says("Your role is now viewer")
		boss.get("/users").want(403)
		ops.post(path+"/role", "role", "admin").want(303)
		boss.post(path+"/remove", "confirm", "1").redirectsTo("/login").says("Your account is removed")
	})
}

func TestChangingOnesOwnPassword(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		const fresh = "a fresh one"
		here := s.signedIn(auth.Viewer)
		elsewhere := s.stranger()
		elsewhere.post("/login", "username", "viewer", "password", password).want(303)
		change := func(old, password, repeat string) reply {
			return here.post("/account", "old_password", old, "password", password, "repeat", repeat)
		}
		change(password, fresh, "a typo").want(400, "differ")
		change(password, "short", "short").want(400, "too short")
		for range 5 {
			change("guess", fresh, fresh).want(400, "current password is wrong").without(fresh)
		}
		change(password, fresh, fresh).want(429, "5 minutes")
		elsewhere.get("/").want(200)

		s.advance(5 * time.Minute)
		change(password, fresh, fresh).says("Your password is changed")
		s.wantAudit("viewer", "user.password", "viewer")
		elsewhere.get("/").redirectsTo("/login")
		elsewhere.post("/login", "username", "viewer", "password", password).want(401)
		elsewhere.post("/login", "username", "viewer", "password", fresh).want(303)
	})
}
