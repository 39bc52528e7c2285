package web

import (
	"bytes"
	"context"
	"encoding/json"
	"html"
	"io"
	"log/slog"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/crypto/bcrypt"

	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/runner"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/task"
)

const (
	cronSecret = "cron-secret-1"
	apiSecret  = "api-secret-2"
	password   = "correct horse"
)

var tokens = Options{CronToken: cronSecret, APIToken: apiSecret}

// site is a real runner behind a real HTTP server.
type site struct {
	*server
	t       *testing.T
	url     string
	log     *syncBuffer
	advance func(time.Duration)
}

func eachSite(t *testing.T, test func(*testing.T, *site)) {
	t.Helper()
	dbtest.EachAddress(t, func(t *testing.T, address string) { test(t, newSite(t, address, tokens)) })
}

func newSite(t *testing.T, address string, options Options) *site {
	t.Helper()
	return newAlertingSite(t, address, options, runner.Alerts{})
}

func newAlertingSite(t *testing.T, address string, options Options, alerts runner.Alerts) *site {
	t.Helper()
	clock := dbtest.NewClock()
	log := &syncBuffer{}
	dbtest.Preload(t, address)
	r, err := runner.Open(t.Context(), runner.Options{
		Database:        address,
		Alerts:          alerts,
		Logger:          slog.New(slog.NewTextHandler(log, &slog.HandlerOptions{Level: slog.LevelDebug})),
		Clock:           clock.Now,
		ShutdownTimeout: time.Millisecond,
	})
	must(t, err)
	handler, err := New(t.Context(), r, options)
	must(t, err)
	s := handler.(*server)
	s.users.HashCost = bcrypt.MinCost
	s.moment = time.Minute // a busy machine must not turn a short run into a long one
	httpServer := httptest.NewServer(handler)
	t.Cleanup(func() {
		_ = r.Close() // some tests leave the database down
		httpServer.Close()
		if t.Failed() {
			t.Log(log.String())
		}
	})
	return &site{server: s, t: t, url: httpServer.URL, log: log, advance: clock.Advance}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (s *site) define(tasks ...task.Task) {
	s.t.Helper()
	must(s.t, s.runner.Tasks.Define(s.t.Context(), tasks...))
}

func (s *site) runs() []task.Run {
	s.t.Helper()
	runs, err := s.runner.Runs.List(s.t.Context(), task.Filter{Limit: 100})
	must(s.t, err)
	return runs
}

func (s *site) awaitStatus(want task.Status) {
	s.t.Helper()
	dbtest.Eventually(s.t, "a run is "+string(want), func() bool {
		runs, err := s.runner.Runs.List(s.t.Context(), task.Filter{Status: want, Limit: 1})
		return err == nil && len(runs) > 0
	})
}

// wantAudit checks the newest entry of the audit log.
func (s *site) wantAudit(who, action string, texts ...string) {
	s.t.Helper()
	entries, err := s.audit.List(s.t.Context(), audit.Filter{}, 1)
	must(s.t, err)
	if len(entries) == 0 || entries[0].Who != who || entries[0].Action != action {
		s.t.Fatalf("newest audit entry: %+v, want %s by %s", entries, action, who)
	}
	details, err := json.Marshal(entries[0].Details)
	must(s.t, err)
	for _, text := range texts {
		if !strings.Contains(entries[0].Target+" "+entries[0].Detail+" "+string(details), text) {
			s.t.Errorf("audit entry %+v lacks %q", entries[0], text)
		}
	}
}

var succeed = action.Func(func(context.Context, action.Input) error { return nil })

// gated is an action that runs until open is called or it is cancelled.
func gated() (a action.Action, open func()) {
	gate := make(chan struct{})
	return action.Func(func(ctx context.Context, _ action.Input) error {
		select {
		case <-gate:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}), func() { close(gate) }
}

// client is a browser or a script. It follows redirects only when asked.
type client struct {
	site   *site
	jar    http.CookieJar
	header http.Header
}

func (s *site) stranger() *client {
	jar, _ := cookiejar.New(nil)
	return &client{site: s, jar: jar, header: http.Header{}}
}

func (s *site) withToken(token string) *client {
	c := s.stranger()
	c.header.Set("Authorization", "Bearer "+token)
	return c
}

// signedIn adds a user who is named after their role.
func (s *site) signedIn(role auth.Role) *client {
	s.t.Helper()
	must(s.t, s.users.Add(s.t.Context(), string(role), password, role))
	c := s.stranger()
	c.post(s.link("/login"), "username", string(role), "password", password).want(http.StatusSeeOther)
	return c
}

func (c *client) get(path string) reply {
	c.site.t.Helper()
	return c.do(http.MethodGet, path, "")
}

// post sends a form of alternating names and values.
func (c *client) post(path string, fields ...string) reply {
	c.site.t.Helper()
	form := url.Values{}
	for i := 0; i < len(fields); i += 2 {
		form.Add(fields[i], fields[i+1])
	}
	return c.do(http.MethodPost, path, form.Encode())
}

func (c *client) do(method, path, body string) reply {
	c.site.t.Helper()
	return c.send(method, path, strings.NewReader(body))
}

func (c *client) send(method, path string, body io.Reader) reply {
	t := c.site.t
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, c.site.url+path, body)
	must(t, err)
	request.Header = c.header.Clone()
	if request.Header.Get("Content-Type") == "" {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	browser := http.Client{
		Jar:           c.jar,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := browser.Do(request)
	must(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	must(t, err)
	return reply{client: c, what: method + " " + path, status: response.StatusCode, header: response.Header, body: string(text)}
}

type reply struct {
	client     *client
	what, body string
	status     int
	header     http.Header
}

// want checks the status, and that the body holds each text as a reader sees it.
func (r reply) want(status int, texts ...string) reply {
	t := r.client.site.t
	t.Helper()
	if r.status != status {
		t.Fatalf("%s: status %d, want %d\n%.3000s", r.what, r.status, status, r.body)
	}
	for _, text := range texts {
		if !strings.Contains(html.UnescapeString(r.body), text) {
			t.Errorf("%s: the body lacks %q\n%.6000s", r.what, text, r.body)
		}
	}
	return r
}

// without checks that the body's source holds none of texts.
func (r reply) without(texts ...string) reply {
	r.client.site.t.Helper()
	for _, text := range texts {
		if strings.Contains(r.body, text) {
			r.client.site.t.Errorf("%s: the body holds %q", r.what, text)
		}
	}
	return r
}

func (r reply) redirectsTo(location string) reply {
	r.client.site.t.Helper()
	if got := r.want(http.StatusSeeOther).header.Get("Location"); got != location {
		r.client.site.t.Fatalf("%s: leads to %q, want %q", r.what, got, location)
	}
	return r
}

// says follows a redirect and checks the texts on the page there.
func (r reply) says(texts ...string) reply {
	r.client.site.t.Helper()
	return r.client.get(r.want(http.StatusSeeOther).header.Get("Location")).want(http.StatusOK, texts...)
}

func decode[T any](r reply) (value T) {
	r.client.site.t.Helper()
	must(r.client.site.t, json.Unmarshal([]byte(r.body), &value))
	return value
}

type syncBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
