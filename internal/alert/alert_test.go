package alert_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/runner"
	"github.com/belfry-cron/belfry/runner/bell"
	"github.com/belfry-cron/belfry/runner/job"
)

const hookSecret = "s3cret0123456789abcdef"

type post struct{ Kind, Text, URL, Message string }

// site is a database, a clock, and a receiver of webhooks and heartbeats.
type site struct {
	t       *testing.T
	address string
	clock   *dbtest.Clock
	config  runner.Alerts
	down    atomic.Bool
	beats   atomic.Int64

	mu    sync.Mutex
	posts []post
}

func eachSite(t *testing.T, test func(*testing.T, *site)) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		s := &site{t: t, address: address, clock: dbtest.NewClock()}
		server := httptest.NewServer(s)
		t.Cleanup(server.Close)
		s.config = runner.Alerts{
			BaseURL:   "https://ops.example.com/belfry/",
			Webhook:   server.URL + "/" + hookSecret,
			Heartbeat: server.URL + "/ping",
		}
		test(t, s)
	})
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var p post
	switch {
	case r.URL.Path == "/ping":
		s.beats.Add(1)
	case s.down.Load() || json.NewDecoder(r.Body).Decode(&p) != nil:
		http.Error(w, "cannot serve "+r.URL.Path, http.StatusBadGateway)
	default:
		s.mu.Lock()
		defer s.mu.Unlock()
		s.posts = append(s.posts, p)
	}
}

func (s *site) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *site) open(config runner.Alerts) *runner.Runner {
	r, err := runner.Open(s.t.Context(), runner.Options{
		Database: s.address, Clock: s.clock.Now, Alerts: config, NodeTimeout: 1000 * time.Hour,
		Logger: slog.New(slog.DiscardHandler),
	})
	s.must(err)
	s.t.Cleanup(func() { _ = r.Close() })
	return r
}

func (s *site) notify(r *runner.Runner, kind bell.Kind, subject, text string) {
	_, err := node.Of(r).DB.InsertNotification(s.t.Context(), db.InsertNotificationParams{
		Kind: string(kind), Subject: subject, Message: text, Path: "/runs/7", CreatedAt: s.clock.Now(),
	})
	s.must(err)
}

// after moves the clock on, ticks, and expects just these new alerts.
func (s *site) after(d time.Duration, r *runner.Runner, want ...string) []post {
	s.t.Helper()
	s.clock.Advance(d)
	_, err := r.Tick(s.t.Context(), 0)
	s.must(err)
	s.mu.Lock()
	defer s.mu.Unlock()
	posts := s.posts
	s.posts = nil
	var got []string
	for _, p := range posts {
		got = append(got, p.Message)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		s.t.Fatalf("alerts (-want +got):\n%s", diff)
	}
	return posts
}

func TestLikeAlertsGoAsOneFollowUp(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		s.config.Mute = []bell.Kind{bell.TaskRecovered}
		r := s.open(s.config)
		s.notify(r, bell.TaskFailed, "a", "a1")
		s.notify(r, bell.TaskFailed, "a", "a2")
		s.notify(r, bell.TaskFailed, "b", "b1")
		s.notify(r, bell.TaskMissed, "a", "missed")
		s.notify(r, bell.TaskRecovered, "a", "muted")
		s.after(0, r, "a1", "b1", "missed")
		s.after(9*time.Minute, r)
		s.notify(r, bell.TaskFailed, "a", "a3")
		at := s.clock.Now().Format("15:04")
		s.after(0, r)

		s.must(r.Close())
		r = s.open(s.config)
		s.after(time.Minute, r, "2 more times, the last at "+at+" UTC: a3")
		s.notify(r, bell.TaskFailed, "a", "a4")
		s.after(0, r, "a4")
		s.after(time.Hour, r)
	})
}

func TestNoBacklogIsSent(t *testing.T) {
	eachSite(t, func(_ *testing.T, s *site) {
		plain := s.open(runner.Alerts{})
		s.notify(plain, bell.TaskFailed, "a", "from before alerts")
		r := s.open(s.config)
		s.notify(plain, bell.TaskFailed, "b", "from a node without alerts")
		s.after(time.Minute, plain)
		s.after(48*time.Hour, s.open(s.config), "from a node without alerts")

		s.notify(plain, bell.TaskFailed, "c", "while alerts were off")
		s.after(2*time.Hour, plain)
		s.after(0, r)
	})
}

func TestNodesShareNotificationsAndMissNoLateCommit(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		nodes := []*runner.Runner{s.open(s.config), s.open(s.config), s.open(s.config)}
		var want []string
		for i := range 20 {
			want = append(want, fmt.Sprint(i))
			s.notify(nodes[0], bell.TaskFailed, want[i], want[i])
		}
		pool := dbtest.Pool(t, s.address)
		_, err := pool.Exec("DELETE FROM belfry_notifications WHERE id = 1")
		s.must(err)
		var ticking sync.WaitGroup
		for _, r := range nodes {
			ticking.Go(func() {
				if _, err := r.Tick(t.Context(), 0); err != nil {
					t.Error(err)
				}
			})
		}
		ticking.Wait()
		s.after(0, nodes[0], want[1:]...)

		_, err = pool.Exec(`INSERT INTO belfry_notifications (id, kind, subject, message, path, failure_id, created_at)
			SELECT 1, kind, 'late', 'late', path, 0, created_at FROM belfry_notifications WHERE id = 2`)
		s.must(err)
		s.after(0, nodes[1], "late")
		s.after(time.Hour, nodes[2])
	})
}

func TestErrorTextStaysTextInChat(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		r := s.open(s.config)
		const text = "` <!channel> @all\r\n[pay](https://example.com) <https://example.com|here>"
		s.notify(r, bell.TaskFailed, "a", text)

		const link = "https://ops.example.com/belfry/runs/7"
		const inert = "`' ＜!channel> @\u200ball [pay](https://example.com) ＜https://example.com|here>`"
		want := post{"CRON_TASK_FAILED", "Task failed: " + inert + "\n" + link, link, text}
		if diff := cmp.Diff(want, s.after(0, r, text)[0]); diff != "" {
			t.Error(diff)
		}
	})
}

func (s *site) failuresInBell(r *runner.Runner, want int) {
	s.t.Helper()
	list, err := r.Bell.List(s.t.Context(), 0, 0, 100)
	s.must(err)
	got := 0
	for _, n := range list {
		if n.Kind == bell.JobFailed || strings.Contains(n.Text, hookSecret) {
			s.t.Errorf("the bell has %+v", n)
		}
		if n.Kind == bell.AlertFailed && strings.Contains(n.Text, "HTTP 502") {
			got++
		}
	}
	if got != want {
		s.t.Fatalf("%d failed alerts in the bell, want %d: %+v", got, want, list)
	}
}

func TestAnAlertThatCannotBeSentShowsInTheBellAndIsRetried(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		r := s.open(s.config)
		s.must(r.Jobs.Replace(t.Context(), nil))
		s.down.Store(true)
		s.notify(r, bell.TaskFailed, "a", "a")
		s.notify(r, bell.TaskFailed, "b", "b")
		s.after(0, r)
		s.after(10*time.Second, r)
		s.failuresInBell(r, 0)
		s.after(30*time.Second, r)
		s.failuresInBell(r, 1)
		s.after(30*time.Minute, r)
		s.failuresInBell(r, 1)
		s.after(30*time.Minute, r)
		s.failuresInBell(r, 2)

		s.down.Store(false)
		s.after(time.Hour, r, "a", "b")
		s.after(time.Hour, r)
	})
}

func TestATestAlertHasOneAttempt(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		if _, err := s.open(runner.Alerts{}).TestAlert(t.Context(), "admin"); !errors.Is(err, runner.ErrNoAlerts) {
			t.Errorf("without a channel: %v", err)
		}
		r := s.open(s.config)
		if _, err := r.Jobs.Enqueue(t.Context(), job.Request{Type: "belfry.alert.webhook"}); !errors.Is(err, job.ErrUnknownType) {
			t.Errorf("enqueue a reserved type: %v", err)
		}
		s.down.Store(true)
		ids, err := r.TestAlert(t.Context(), "admin")
		s.must(err)
		s.after(0, r)
		s.failuresInBell(r, 1)
		if j, err := r.Jobs.Get(t.Context(), ids[0]); err != nil || j.Status != job.Failed {
			t.Errorf("the job: %+v, %v", j, err)
		}

		s.down.Store(false)
		_, err = r.TestAlert(t.Context(), "admin")
		s.must(err)
		s.after(time.Hour, r, "admin sent this test. Alerts from Belfry arrive here.")
	})
}

func TestTheHeartbeatFollowsTheScheduler(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		r := s.open(runner.Alerts{Heartbeat: s.config.Heartbeat})
		ctx, stop := context.WithCancel(t.Context())
		var serving sync.WaitGroup
		serving.Go(func() { _ = r.Serve(ctx) })
		dbtest.Eventually(t, "the first call", func() bool { return s.beats.Load() == 1 })
		s.clock.Advance(time.Minute)
		dbtest.Eventually(t, "the second call", func() bool { return s.beats.Load() == 2 })
		stop()
		serving.Wait()

		s.after(0, r)
		_, err := dbtest.Pool(t, s.address).Exec("DROP TABLE belfry_inbox")
		s.must(err)
		if _, err := r.Tick(t.Context(), 1); err == nil || s.beats.Load() != 3 {
			t.Errorf("after a good and a bad tick: %d calls, %v", s.beats.Load(), err)
		}
	})
}
