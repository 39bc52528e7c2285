package e2e

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/playwright-community/playwright-go"
)

const twoShops = "tasks: {shop_a.feed: {command: 'true'}, shop_b.feed: {command: 'true'}}"

func TestATokenFromTheCommandLineWorksOnANodeUntilItIsRemoved(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		s.configure(twoShops)
		n := s.serve()

		added := s.belfry("token", "add", "shop_a", "--can", "run,read", "--only", "shop_a.*", "--expires", "90d")
		added.want(t, 0, "Added the token shop_a")
		if !regexp.MustCompile(`^belfry_[a-z2-7]{26}\n$`).MatchString(added.stdout) {
			t.Fatalf("stdout is %q, want the token alone", added.stdout)
		}
		secret := strings.TrimSpace(added.stdout)

		n.request(http.MethodGet, "/cron/shop_a/feed", secret).want(t, 200, "ok")
		n.request(http.MethodGet, "/cron/shop_b/feed", secret).want(t, 404, "error unknown_task")
		listed := s.belfry("token", "list")
		listed.want(t, 0, "shop_a  read,run  shop_a.*")
		if strings.Contains(listed.stdout+n.log(), secret) || strings.Contains(listed.stdout, "never") {
			t.Errorf("the list has the secret, or lacks the last use or the end:\n%s", listed.stdout)
		}

		s.belfry("token", "add", "shop_a", "--can", "run").want(t, 1, "has that name already")
		s.belfry("token", "add", "b").want(t, 2, "choose at least one of read, run, enqueue and operate")
		s.belfry("token", "add", "b", "--can", "run", "--only", "").want(t, 2, "--only is empty")
		s.belfry("token", "remove", "Shop_A").want(t, 0, "Removed the token shop_a")
		s.belfry("token", "remove", "shop_a").want(t, 1, "no such token")
		n.request(http.MethodGet, "/cron/shop_a/feed", secret).want(t, 403, "error forbidden")
	})
}

func TestATokenIsAddedAndRemovedWithoutJavaScript(t *testing.T) {
	s := newSQLiteSite(t)
	s.configure(twoShops)
	n := s.serve()
	b := n.newTab(playwright.BrowserNewPageOptions{JavaScriptEnabled: new(false)})
	b.visit("/tokens")
	b.signIn()

	secret := b.addToken(b.click)
	n.request(http.MethodGet, "/cron/shop_a/feed", secret).want(t, 200, "ok")

	b.click(b.link("Done"))
	b.click(b.link("Remove: cron-a"))
	b.press("Remove token")
	b.told("Removed the token cron-a")
	n.request(http.MethodGet, "/cron/shop_a/feed", secret).want(t, 403, "error forbidden")
}

func TestTheTokenPagesAreAccessible(t *testing.T) {
	s := newSQLiteSite(t)
	s.configure(twoShops)
	s.belfry("token", "add", "old", "--can", "read,run,enqueue,operate", "--expires", "1ms").want(t, 0)
	s.belfry("token", "add", strings.Repeat("long", 16), "--can", "read", "--only", strings.Repeat("shop", 20)+".*").want(t, 0)
	w := s.serve().newSweep("tokens")
	w.visit("/tokens")
	w.inspect()

	w.addToken(w.tabToAndUse)
	w.name = "new-token"
	w.inspect()

	w.tabToAndUse(w.link("Done"))
	w.tabToAndUse(w.link("Remove: cron-a"))
	w.see("Remove the token cron-a?")
	w.inspect()
}

// addToken fills in the open form, and returns the secret.
func (b *tab) addToken(use func(playwright.Locator)) string {
	t := b.node.t
	t.Helper()
	check(t, b.named("textbox", "Name").Fill("cron-a"))
	use(b.page.GetByLabel("Start tasks"))
	b.fill("Only these names", "shop_a.*")
	b.fill("Expires after", "90d")
	use(b.named("button", "Add token"))
	b.see("Added the token cron-a")
	secret, err := b.main().GetByRole("textbox").InputValue()
	check(t, err)
	return secret
}
