package web

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/auth"
)

func TestAnAdminAddsAndRemovesAToken(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		admin := s.signedIn(auth.Admin)
		admin.get("/tokens").want(200, "No named token yet")

		added := admin.post("/tokens", "name", " Shop_A ", "can", "run", "can", "read", "only", "Shop_A.*", "expires", "90d").
			want(200, "Added the token shop_a", "read, run", "shop_a.*")
		secret := regexp.MustCompile(`belfry_[a-z2-7]{26}`).FindString(added.body)

		s.withToken(secret).get("/api/v1/tasks").want(200)
		s.wantAudit("admin", "token.add", "shop_a", "can read,run; only shop_a.*; until 2026-05-31 12:00 UTC")
		admin.get("/tokens").want(200, "shop_a", "can read, run").without(secret, "Expired")
		admin.get("/audit").want(200, "Added the token").without(secret)
		rows, err := s.node.DB.ListTokens(t.Context())
		must(t, err)
		if stored := fmt.Sprint(rows, added.header); strings.Contains(stored, strings.TrimPrefix(secret, "belfry_")) {
			t.Errorf("the secret is kept in %s", stored)
		}

		admin.get("/tokens/shop_a/remove").want(200, "Remove the token shop_a?", "by admin")
		s.withToken(secret).get("/api/v1/tasks").want(200)
		admin.post("/tokens/shop_a/remove").redirectsTo("/tokens").says("Removed the token shop_a")
		s.wantAudit("admin", "token.remove", "shop_a")
		s.withToken(secret).get("/api/v1/tasks").want(403)
		admin.post("/tokens/shop_a/remove", "back", "/tokens").says("No such token")
		admin.get("/tokens/shop_a/remove").want(404)

		admin.post("/tokens", "name", "shop_a", "can", "read", "expires", "1h").want(200)
		s.withToken(secret).get("/api/v1/tasks").want(403)
		s.advance(time.Hour)
		admin.get("/tokens").want(200, "Expired")
	})
}

func TestABadTokenIsRefusedWithItsFormKept(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		admin := s.signedIn(auth.Admin)
		admin.post("/tokens", "name", "taken", "can", "read").want(200)

		admin.post("/tokens", "name", "Taken", "can", "run").want(409, "has that name already", `value="run" checked`)
		admin.post("/tokens", "name", markup, "can", "run").want(400, "is not a name").without(markup)
		admin.post("/tokens", "name", "a", "only", "shop_a.*").want(400, "it could do nothing", `value="shop_a.*"`)
		admin.post("/tokens", "name", "a", "can", "manage_users").want(400, `it cannot "manage_users"`)
		admin.post("/tokens", "name", "a", "can", "run", "only", "a.*,b.*").want(400, "is not a pattern")
		for _, expires := range []string{"90", "0", "-1d", "2027-01-01", "99999d"} {
			admin.post("/tokens", "name", "a", "can", "run", "expires", expires).want(400, "write it like 90d")
		}

		s.wantAudit("admin", "token.add", "taken", "can read")
	})
}
