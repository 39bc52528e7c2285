package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/playwright-community/playwright-go"

	"github.com/belfry-cron/belfry/internal/signontest"
)

func oidcKeys(p *signontest.Provider) string {
	const keys = "oidc: {issuer: '%s', client_id: '%s', client_secret: '%s', roles: {admin: [root], viewer: [staff]}}\n"
	return fmt.Sprintf(keys, p.Issuer(), p.ClientID, p.ClientSecret)
}

func (b *tab) signOn(p *signontest.Provider, person signontest.Person) {
	b.node.t.Helper()
	p.Expect(person)
	b.click(b.link("Use single sign-on"))
}

func TestSingleSignOnBehindATLSProxyWithoutJavaScript(t *testing.T) {
	t.Parallel()
	p := signontest.Start(t)
	s := newSQLiteSite(t)
	n := s.serveBehindTLS(oidcKeys(p)+"passwords: false\ntasks: {feed: {command: 'true'}}", true)
	b := n.newTab(playwright.BrowserNewPageOptions{IgnoreHttpsErrors: new(true), JavaScriptEnabled: new(false)})
	b.allow(p.Issuer())
	vera := signontest.Member("vera", "root")

	b.visit("/tasks/feed?chain=2026-03-01")
	check(t, expect.Locator(b.page.GetByLabel("Password")).ToHaveCount(0))
	b.signOn(p, signontest.Member("guest", "visitors"))
	b.see("You are in none of the groups")
	b.signOn(p, vera.With(signontest.Claims{"aud": "another-client"}))
	b.see("answer was not accepted")
	b.signOn(p, signontest.Member("guest"))
	b.see("You are in none of the groups")
	b.signOn(p, vera.With(signontest.Claims{"exp": time.Now().Add(-time.Minute).Unix()}))
	b.see("answer was not accepted")
	b.signOn(p, vera)
	check(t, expect.Page(b.page).ToHaveURL(n.url+"/tasks/feed?chain=2026-03-01"))

	cookies, err := b.page.Context().Cookies()
	check(t, err)
	if len(cookies) != 1 || !cookies[0].Secure || cookies[0].Path != proxyPrefix {
		t.Errorf("cookies: %+v", cookies)
	}
	b.visit("/audit")
	b.see("from 192.0.2.7 by single sign-on")
	if users := s.belfry("user", "list").stdout; !strings.Contains(users, "oidc") || strings.Contains(users, "password") {
		t.Errorf("the users are not vera alone:\n%s", users)
	}

	b.press("Sign out")
	b.see("You are signed out")
	b.visit("/login/oidc/callback?code=1&state=wrong")
	b.see("did not begin in this browser")
}

func TestPasswordsWorkWhileTheProviderIsDown(t *testing.T) {
	t.Parallel()
	p := signontest.Start(t)
	p.SetDown(true)
	s := newSQLiteSite(t)
	s.configure(oidcKeys(p) + "viewers_see_errors: false\ntasks: {feed: {command: 'echo card 4711 >&2; exit 3'}}")
	n := s.serve()
	n.trigger("feed")
	b := n.newTab(playwright.BrowserNewPageOptions{})
	b.allow(p.Issuer())

	b.visit("/runs/1")
	b.click(b.link("Use single sign-on"))
	b.see("provider cannot be reached")
	b.signIn()
	b.see("Run #1", "card 4711")
	b.press("Sign out")

	p.SetDown(false)
	b.see("You are signed out")
	b.signOn(p, signontest.Member("vera", "staff"))
	b.see("feed failed", "error code")
	if page := evaluate[string](b, "document.documentElement.outerHTML"); strings.Contains(page, "card 4711") {
		t.Error("the viewer sees the error's text")
	}
	if strings.Contains(n.log(), p.ClientSecret) {
		t.Error("the log has the client secret")
	}
}
