package e2e

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"

	"github.com/playwright-community/playwright-go"
)

// newDeskShop is a mailing shop with four broken orders, a task that waits at the gate "feed", and a job that fails.
func newDeskShop(s *site) (shop, gate) {
	shop := newMailingShop(s, "backoff: [1h], exhausted_after: 1", badAddress, badAddress, badAddress, badAddress)
	s.edit("belfry.yaml", "tasks:", `jobs:
  sync: {command: test -e mended, max_attempts: 1}
tasks:
  feed: {command: sh feed.sh, schedule: "0 3 1 1 *"}
  greet: {command: 'echo "$BELFRY_PARAM_WORD" >> words; exit 1', params: {word: {default: hello}}}`)
	return shop, s.newGate("feed")
}

// doMainActions works through a desk shop from the sign-in page on. use presses a button, follows a link or ticks a box.
func doMainActions(b *tab, shop shop, feed gate, use func(playwright.Locator)) {
	n := b.node
	t := b.node.t
	press := func(name string) { t.Helper(); use(b.named("button", name)) }
	follow := func(name string) {
		t.Helper()
		use(b.named("link", name).First())
		check(t, expect.Locator(b.page.GetByRole("heading", playwright.PageGetByRoleOptions{Name: name, Level: new(1)})).ToBeVisible())
	}

	b.visit("/parked")
	b.fill("Username", "admin")
	b.fill("Password", n.password)
	press("Sign in")
	b.see("Nothing is parked")

	follow("Tasks")
	press("Run now: mail")
	b.told("mail")
	n.awaitEnd("1")
	follow("Parked")
	shop.exec("UPDATE orders SET email = ?", goodAddress)
	use(b.named("checkbox", "Select item 101"))
	press("Retry selected")
	b.seeRetryReport("1 done")
	n.awaitEnd("2")
	shop.wantMailed("101")
	b.visit("/parked")
	press("Dismiss all")
	press("Dismiss 3 items")
	b.told("Dismissed 3 items")
	n.wantParked("102 dismissed", "103 dismissed", "104 dismissed")

	use(b.bell(1))
	press("Mark all as read")
	check(t, expect.Locator(b.bell(0)).ToBeVisible())

	answer := n.triggerAside("feed")
	b.visit("/runs/" + feed.awaitRun(1))
	press("Cancel run")
	(<-answer).want(t, 500, "error cancelled")
	check(t, expect.Locator(b.page.Locator("#flash")).Not().ToBeEmpty())

	follow("Schedules")
	press("Disable: feed")
	b.told("The schedule of feed is disabled")
	follow("feed")
	press("Pause")
	b.see("This task is paused")
	n.trigger("feed").want(t, 200, "skipped paused")

	id := n.enqueue("sync", "{}")
	n.awaitJobEnd(id)
	n.write("mended", "")
	follow("Jobs")
	follow("#" + id)
	press("Retry")
	b.told("Queued 1 job")
	if j := n.awaitJobEnd(id); j.Status != "completed" {
		t.Errorf("the retried job is %s", j.Status)
	}

	press("Sign out")
	b.see("Sign in")
}

func TestMainActionsWithoutJavaScript(t *testing.T) {
	t.Parallel()
	s := newSQLiteSite(t)
	shop, feed := newDeskShop(s)
	b := s.serve().newTab(playwright.BrowserNewPageOptions{JavaScriptEnabled: new(false)})
	doMainActions(b, shop, feed, b.click)
}

func TestMainActionsByKeyboard(t *testing.T) {
	t.Parallel()
	s := newSQLiteSite(t)
	shop, feed := newDeskShop(s)
	b := s.serve().newTab(playwright.BrowserNewPageOptions{})
	doMainActions(b, shop, feed, b.tabToAndUse)
}

// tabToAndUse presses Tab until the target has the focus, which must show, and then Enter or Space.
func (b *tab) tabToAndUse(target playwright.Locator) {
	t := b.node.t
	t.Helper()
	check(t, target.WaitFor())
	check(t, b.page.WaitForLoadState())
	focused := target.And(b.page.Locator(":focus"))
	for range 100 {
		check(t, b.page.Keyboard().Press("Tab"))
		reached, err := focused.Count()
		check(t, err)
		if reached == 0 {
			continue
		}
		check(t, expect.Locator(target).Not().ToHaveCSS("outline-style", "none"))
		check(t, target.Press(evaluate[string](b, `document.activeElement.type === "checkbox" ? "Space" : "Enter"`)))
		return
	}
	t.Fatal("Tab does not reach the control")
}

func TestMainActionsBehindAProxy(t *testing.T) {
	t.Parallel()
	const prefix = "/ops/belfry"
	for name, passed := range map[string]string{"prefix kept": prefix, "prefix stripped": ""} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			proxy := httptest.NewUnstartedServer(nil)
			t.Cleanup(proxy.Close)
			public := "http://" + proxy.Listener.Addr().String() + prefix

			s := newSQLiteSite(t)
			shop, feed := newDeskShop(s)
			s.edit("belfry.yaml", "tasks:", "base_url: "+public+"\ntrusted_proxies: [127.0.0.1]\ntasks:")
			n := s.serve()
			behind, err := url.Parse(n.url + passed)
			check(t, err)
			// Like nginx by default, it sends the node's address as the Host.
			proxy.Config.Handler = http.StripPrefix(prefix, &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
				r.SetURL(behind)
				r.SetXForwarded()
				// Go's server closes a request's body once the answer starts, which can break the proxy's own connection.
				if r.Out.Body != nil {
					body, _ := io.ReadAll(r.Out.Body)
					r.Out.Body = io.NopCloser(bytes.NewReader(body))
				}
			}})
			proxy.Start()
			n.url = public

			b := n.newTab(playwright.BrowserNewPageOptions{})
			doMainActions(b, shop, feed, b.click)
			b.signIn()
			b.visit("/tasks/greet")
			b.see(public + "/cron/greet")
			n.trigger("greet").want(t, 500, "error exit_1")
			b.refresh()
			check(t, expect.Locator(b.bell(2)).ToBeVisible())
		})
	}
}
