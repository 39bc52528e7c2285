package web

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/signon"
	"github.com/belfry-cron/belfry/internal/signontest"
	"github.com/belfry-cron/belfry/views"
)

func withProvider(p *signontest.Provider) Options {
	return Options{OIDC: &OIDC{
		Issuer: p.Issuer(), ClientID: p.ClientID, ClientSecret: p.ClientSecret,
		AdminGroups: []string{"root"}, OperatorGroups: []string{"ops", "night"}, ViewerGroups: []string{"staff"},
	}}
}

// atProvider begins a sign-in, and returns the path to which the provider sends the browser back.
func (c *client) atProvider(p *signontest.Provider, person signontest.Person, next string) string {
	t := c.site.t
	t.Helper()
	p.Expect(person)
	address := c.get("/login/oidc?next=" + url.QueryEscape(next)).want(303).header.Get("Location")
	provider := &client{site: &site{t: t, url: p.Addr()}, header: http.Header{}}
	answer, err := url.Parse(provider.get(strings.TrimPrefix(address, p.Addr())).want(302).header.Get("Location"))
	must(t, err)
	return answer.RequestURI()
}

func (c *client) signOn(p *signontest.Provider, person signontest.Person) reply {
	c.site.t.Helper()
	return c.get(c.atProvider(p, person, "/account"))
}

func (s *site) user(name string) auth.User {
	s.t.Helper()
	users, err := s.users.List(s.t.Context())
	must(s.t, err)
	i := slices.IndexFunc(users, func(u auth.User) bool { return u.Name == name })
	if i < 0 {
		s.t.Fatalf("there is no %s among %+v", name, users)
	}
	return users[i]
}

func TestTheRoleFollowsTheGroupsAtEachSignOn(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		p := signontest.Start(t)
		s := newSite(t, address, withProvider(p))
		admin := s.signedIn(auth.Admin)
		laptop := s.stranger()

		laptop.signOn(p, signontest.Member("Vera", "staff", "other")).says("Signed in as vera. A viewer").without("Current password")
		s.wantAudit("vera", "user.sign_in", "by single sign-on")
		s.stranger().signOn(p, signontest.Member("Vera", "staff", "night")).says("Signed in as vera. An operator")
		laptop.get("/audit").want(200, "oidc:provider", "Added the user", "from viewer to operator")

		s.stranger().signOn(p, signontest.Member("Vera", "other")).says("You are in none of the groups")
		laptop.get("/").redirectsTo("/login")
		s.stranger().signOn(p, signontest.Member("guest", "Staff")).says("You are in none of the groups")
		admin.get("/users").want(200, "vera", "Single sign-on").without("guest")

		laptop.signOn(p, signontest.Member("Vera", "root")).says("An admin")
		s.advance(auth.IdentityLifetime)
		laptop.get("/").redirectsTo("/login")
		admin.get("/").want(200)
	})
}

func TestAnIdentityIsItsSubjectAndNotItsName(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		p := signontest.Start(t)
		s := newSite(t, address, withProvider(p))
		s.signedIn(auth.Operator)
		signOn := func(subject string, claims signontest.Claims) reply {
			return s.stranger().signOn(p, signontest.Member(subject, "staff").With(claims))
		}

		signOn("a", signontest.Claims{"preferred_username": "operator", "email": "op@example.com"}).says("as op@example.com. A viewer")
		signOn("a", signontest.Claims{"preferred_username": "renamed"}).says("as op@example.com.")
		signOn("b", signontest.Claims{"preferred_username": "op@example.com"}).says("as op@example.com-")
		signOn("c", signontest.Claims{"preferred_username": "admin"}).says("as admin-")
		signOn("d", signontest.Claims{"preferred_username": "api"}).says("as api-")
		signOn("e", signontest.Claims{"preferred_username": "token:<Shop> Č"}).says("as token-shop-č.")
		signOn("f", signontest.Claims{"preferred_username": strings.Repeat("x", 65)}).says("as user-")
		if user := s.user("operator"); user.Role != auth.Operator || user.SingleSignOn {
			t.Errorf("the account with a password is now %+v", user)
		}

		admin := s.signedIn(auth.Admin)
		page := views.UserPath(s.user("op@example.com").ID)
		admin.get(page).want(200, "They use single sign-on").without("Set password", "Change role")
		admin.post(page+"/password", "password", password).says("set at the provider")
		admin.post(page+"/role", "role", "admin").says("set at the provider")
		for _, guess := range []string{"", password} {
			s.stranger().post("/login", "username", "op@example.com", "password", guess).want(401)
		}
		admin.post(page+"/remove", "confirm", "1").says("Removed op@example.com")
		signOn("a", signontest.Claims{"preferred_username": "renamed"}).says("as renamed.")
	})
}

func TestGroupsAreFoundWhereProvidersPutThem(t *testing.T) {
	type claims = signontest.Claims
	ops := []string{"ops"}
	for name, tc := range map[string]struct {
		claim           string
		token, userinfo claims
	}{
		"only in userinfo":  {userinfo: claims{"groups": ops}},
		"one text":          {token: claims{"groups": "ops"}},
		"another claim":     {claim: "roles", token: claims{"groups": []string{"root"}, "roles": ops}},
		"inside an object":  {claim: "realm_access.roles", token: claims{"realm_access": claims{"roles": ops}}},
		"a name with a dot": {claim: "https://example.com/groups", token: claims{"https://example.com/groups": ops}},
	} {
		t.Run(name, func(t *testing.T) {
			p := signontest.Start(t)
			options := withProvider(p)
			options.OIDC.GroupsClaim = tc.claim
			s := newSite(t, dbtest.SQLite(t), options)

			s.stranger().signOn(p, signontest.Person{Subject: "1", InToken: tc.token, InUserinfo: tc.userinfo}).says("An operator")
		})
	}
}

func TestAnAnswerThatIsNotRightSignsNobodyIn(t *testing.T) {
	type claims = signontest.Claims
	p := signontest.Start(t)
	s := newSite(t, dbtest.SQLite(t), withProvider(p))
	vera := signontest.Member("vera", "root")
	refused := func(r reply, shown, logged string) {
		t.Helper()
		r.says(shown).without(p.ClientSecret)
		r.client.get("/").redirectsTo("/login")
		if !strings.Contains(s.log.String(), logged) {
			t.Errorf("the log lacks %q", logged)
		}
	}
	const invalid, notBegun = "answer was not accepted", "did not begin in this browser"

	refused(s.stranger().signOn(p, vera.With(claims{"aud": "another-client"})), invalid, "expected audience")
	refused(s.stranger().signOn(p, vera.With(claims{"exp": time.Now().Add(-time.Minute).Unix()})), invalid, "token is expired")
	refused(s.stranger().signOn(p, vera.With(claims{"iss": p.Addr() + "/other"})), invalid, "different provider")
	refused(s.stranger().signOn(p, vera.With(claims{"nonce": "old"})), invalid, "nonce of another sign-in")
	refused(s.stranger().signOn(p, vera.With(claims{"sub": ""})), invalid, "no subject")
	other := signontest.Person{Subject: "1", InUserinfo: claims{"sub": "2", "groups": "root"}}
	refused(s.stranger().signOn(p, other), invalid, "another subject")

	c := s.stranger()
	answer := c.atProvider(p, vera, "/")
	refused(s.stranger().get(answer), notBegun, notBegun)
	refused(c.get(strings.Replace(answer, "state=", "state=%3B", 1)), notBegun, notBegun)
	refused(c.get(answer+"&error=access_denied&error_description=not+assigned"), "did not let you in", "not assigned")
	answer = c.atProvider(p, vera, "/")
	s.advance(signon.AttemptLifetime)
	refused(c.get(answer), notBegun, notBegun)

	s.provider.ClientSecret = "a-wrong-secret"
	refused(c.signOn(p, vera), invalid, "invalid_client")
	if users, err := s.users.List(t.Context()); err != nil || len(users) > 0 {
		t.Errorf("users: %v, %v", users, err)
	}
}

func TestASignOnReturnsToItsPageFromAnyNodeAndTab(t *testing.T) {
	p := signontest.Start(t)
	address := dbtest.SQLite(t)
	browser := newSite(t, address, withProvider(p)).stranger()
	onOtherNode := &client{site: newSite(t, address, withProvider(p)), jar: browser.jar, header: http.Header{}}
	vera := signontest.Member("vera", "staff")

	first := browser.atProvider(p, vera, "/runs?status=ok")
	second := browser.atProvider(p, vera, "/jobs")
	onOtherNode.get(first).redirectsTo("/runs?status=ok")
	onOtherNode.get(second).redirectsTo("/jobs")
	browser.get(first).redirectsTo("/").says("vera")

	for _, next := range []string{"//example.com", "https://example.com/", "/runs?q=" + strings.Repeat("&", 1000)} {
		browser.get(browser.atProvider(p, vera, next)).redirectsTo("/")
	}
	longest := "/" + strings.Repeat("x", maxNext-3)
	browser.get(browser.atProvider(p, vera, longest)).redirectsTo(longest)
}

func TestAWayOfSigningInThatIsTurnedOffEndsItsSessions(t *testing.T) {
	p := signontest.Start(t)
	address := dbtest.SQLite(t)
	both := newSite(t, address, withProvider(p))
	byPassword := both.signedIn(auth.Viewer)
	byProvider := both.stranger()
	byProvider.signOn(p, signontest.Member("vera", "root")).redirectsTo("/account")

	options := withProvider(p)
	options.NoPasswords = true
	byPassword.site = newSite(t, address, options)
	byPassword.get("/").redirectsTo("/login").says("single sign-on").without(`name="password"`)
	byPassword.post("/login", "username", "viewer", "password", password).want(403, "Passwords are turned off")
	byProvider.site = byPassword.site
	byProvider.get("/users").want(200, "passwords are off").without("Add user")

	byProvider.site = newSite(t, address, Options{})
	byProvider.get("/").redirectsTo("/login").says("Password").without("single sign-on")
	byProvider.get("/login/oidc").want(404)

	for want, wrong := range map[string]Options{"nobody could sign in": {NoPasswords: true}, "issuer": {OIDC: &OIDC{}}} {
		if _, err := New(t.Context(), both.runner, wrong); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("New = %v, want an error with %q", err, want)
		}
	}
}
