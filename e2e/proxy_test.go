package e2e

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/playwright-community/playwright-go"
)

const proxyPrefix = "/ops/belfry"

// serveBehindTLS starts a node and a proxy that ends TLS for it, and returns the node as
// seen through the proxy. The proxy sends its own Host, and serves only proxyPrefix.
func (s *site) serveBehindTLS(yaml string, stripsPrefix bool) *node {
	s.t.Helper()
	routes := http.NewServeMux()
	front := httptest.NewUnstartedServer(routes)
	public := "https://" + front.Listener.Addr().String() + proxyPrefix
	s.configure(yaml + "\nbase_url: " + public + "\ntrusted_proxies: [127.0.0.1]")
	n := s.serve()
	target, err := url.Parse(n.url)
	check(s.t, err)

	var proxy http.Handler = &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		r.SetXForwarded()
		r.Out.Header.Set("X-Forwarded-For", "192.0.2.7") // a browser elsewhere
	}}
	if stripsPrefix {
		proxy = http.StripPrefix(proxyPrefix, proxy)
	}
	routes.Handle(proxyPrefix+"/", proxy)
	front.EnableHTTP2 = true
	front.StartTLS()
	s.t.Cleanup(front.Close)
	return &node{site: s, url: public}
}

func TestSignInAndLiveOutputBehindATLSProxy(t *testing.T) {
	t.Parallel()
	for name, stripsPrefix := range map[string]bool{"prefix stripped": true, "prefix passed on": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSQLiteSite(t)
			gate := s.newGate("feed")
			s.write("print.sh", "echo first half; sh feed.sh; echo second half")
			n := s.serveBehindTLS("tasks: {feed: {command: sh print.sh}}", stripsPrefix)
			// The certificate is httptest's own. The tab fails the test on any request outside the prefix.
			b := n.newTab(playwright.BrowserNewPageOptions{IgnoreHttpsErrors: new(true)})

			b.visit("/tasks/feed")
			b.signIn()
			check(t, expect.Page(b.page).ToHaveURL(n.url+"/tasks/feed"))
			cookies, err := b.page.Context().Cookies()
			check(t, err)
			if len(cookies) != 1 || !cookies[0].Secure || !cookies[0].HttpOnly || cookies[0].Path != proxyPrefix {
				t.Errorf("cookies: %+v", cookies)
			}
			b.see(n.url + "/cron/feed")

			b.press("Run now")
			b.told("feed has started")
			b.see("first half")
			if evaluate[bool](b, `(window.notReloaded = true) && document.body.innerText.includes("second half")`) {
				t.Fatal("the run has passed its gate")
			}
			gate.open()
			b.see("second half", "Run again")
			if !evaluate[bool](b, "window.notReloaded === true") {
				t.Error("the page was loaded anew, not updated in place")
			}

			b.visit("/audit")
			b.see("192.0.2.7")
			b.press("Sign out")
			b.told("You are signed out")
			b.visit("/runs")
			if !strings.HasPrefix(b.page.URL(), n.url+"/login?") {
				t.Errorf("after signing out the browser is at %s", b.page.URL())
			}
		})
	}
}
