package alert_test

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/event"
	"github.com/belfry-cron/belfry/runner"
	"github.com/belfry-cron/belfry/runner/bell"
	"github.com/belfry-cron/belfry/runner/job"
)

// chat has a room for each path. The room "down" fails, and "stuck" does not answer.
type chat struct {
	url string

	mu    sync.Mutex
	rooms rooms
}

// rooms has the messages of each room.
type rooms map[string][]string

func startChat(t *testing.T) *chat {
	c := &chat{rooms: rooms{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var p post
		body, _ := io.ReadAll(r.Body)
		_ = json.Unmarshal(body, &p) // a heartbeat has none
		switch room := r.URL.Path[1:]; room {
		case "down":
			w.WriteHeader(http.StatusBadGateway)
		case "stuck":
			<-t.Context().Done()
		default:
			c.mu.Lock()
			defer c.mu.Unlock()
			c.rooms[room] = append(c.rooms[room], p.Message)
		}
	}))
	t.Cleanup(server.Close)
	c.url = server.URL + "/"
	return c
}

func (c *chat) route(room string, match ...string) runner.AlertRoute {
	return runner.AlertRoute{Match: match, Webhook: c.url + room}
}

func (c *chat) has(room string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.rooms[room]) > 0
}

// got expects just these new messages.
func (c *chat) got(t *testing.T, want rooms) {
	t.Helper()
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, messages := range c.rooms {
		slices.Sort(messages)
	}
	if diff := cmp.Diff(want, c.rooms); diff != "" {
		t.Errorf("messages (-want +got):\n%s", diff)
	}
	c.rooms = rooms{}
}

func TestEachRouteGetsItsOwnAlertsOnce(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		c := startChat(t)
		nodeLost := bell.Kind(event.KindNodeLost)
		r := s.open(runner.Alerts{Webhook: c.url + "agency", Mute: []bell.Kind{bell.TaskRecovered}, Routes: []runner.AlertRoute{
			c.route("a", "a.*"), c.route("a", "*.feed"), c.route("agency", "a.*"), c.route("b", "b", "b.*"), c.route("star", "*"),
			{Match: []string{"b.*"}, Kinds: []bell.Kind{bell.TaskMissed, nodeLost}, Webhook: c.url + "pager"},
		}})
		s.notify(r, bell.TaskFailed, "a.feed", "a1")
		s.notify(r, bell.TaskFailed, "a.feed", "a2")
		s.notify(r, bell.TaskRecovered, "a.feed", "muted")
		s.notify(r, bell.TaskFailed, "b.sync", "b1")
		s.notify(r, bell.TaskMissed, "b.sync", "b2")
		s.notify(r, bell.TaskMissed, "c.sync", "c")
		s.notify(r, nodeLost, "a.example.com", "lost")
		at := s.clock.Now().Format("15:04")
		s.after(0, r)
		all := []string{"a1", "b1", "b2", "c", "lost"}
		c.got(t, rooms{"agency": all, "star": all, "a": {"a1"}, "b": {"b1", "b2"}, "pager": {"b2", "lost"}})

		s.after(10*time.Minute, r)
		followUp := []string{"Once more, at " + at + " UTC: a2"}
		c.got(t, rooms{"agency": followUp, "star": followUp, "a": followUp})

		ids, err := r.TestAlert(t.Context(), "vera")
		s.must(err)
		s.after(0, r)
		test := []string{"vera sent this test. Alerts from Belfry arrive here."}
		c.got(t, rooms{"agency": test, "star": test, "a": test, "b": test, "pager": test})
		want := []string{"webhook", "webhook.a", "webhook.b", "webhook.all", "webhook.b.2"}
		if got := r.AlertChannels(); !slices.Equal(got, want) || len(ids) != len(want) {
			t.Errorf("%d jobs for the channels %q", len(ids), got)
		}
	})
}

func TestRoutesShareTheMailServerAndMailNobodyTwice(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		m := startMailServer(t, "127.0.0.1", nil)
		alerts := m.alerts()
		alerts.Email.To = nil
		alerts.Routes = []runner.AlertRoute{
			{Email: &runner.Email{To: []string{"ops@example.com"}}},
			{Match: []string{"a.*"}, Email: &runner.Email{To: []string{"Ops <OPS@example.com>", "ann@example.com"}}},
			{Match: []string{"b.*"}, Email: &runner.Email{To: []string{"bob@example.com"}}},
		}
		r := s.open(alerts)
		s.notify(r, bell.TaskFailed, "a.feed", "a")
		s.after(0, r)
		m.mu.Lock()
		defer m.mu.Unlock()
		if got := slices.Sorted(slices.Values(m.delivered)); !slices.Equal(got, []string{"ann", "ops"}) {
			t.Errorf("delivered to %q", got)
		}
	})
}

func TestAlertsThatWaitFollowTheirRouteThroughAReload(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		c := startChat(t)
		r := s.open(runner.Alerts{Webhook: c.url + "agency", Routes: []runner.AlertRoute{
			c.route("down", "a.*"), c.route("down", "b.*"), c.route("down", "c.*", "d.*"),
		}})
		for _, shop := range []string{"a", "b", "d"} {
			s.notify(r, bell.TaskFailed, shop+".feed", shop)
		}
		s.after(0, r)
		s.after(10*time.Second, r)
		c.got(t, rooms{"agency": {"a", "b", "d"}})

		if err := r.ReplaceAlerts(t.Context(), runner.Alerts{Routes: []runner.AlertRoute{{}}}); err == nil || len(r.AlertChannels()) != 2 {
			t.Errorf("a route with no channel: %v, and the channels are %q", err, r.AlertChannels())
		}
		s.must(r.ReplaceAlerts(t.Context(), runner.Alerts{Routes: []runner.AlertRoute{c.route("c", "c.*"), c.route("a", "a.*")}}))
		s.after(time.Minute, r)
		c.got(t, rooms{"a": {"a"}})
		failed, err := r.Jobs.Stats(t.Context())
		s.must(err)
		if !slices.ContainsFunc(failed, func(t job.Stats) bool { return t.Type == "belfry.alert.webhook.c" && t.Failed == 1 }) {
			t.Errorf("the alert of d, which c's route has lost, did not fail: %+v", failed)
		}

		s.must(r.ReplaceAlerts(t.Context(), runner.Alerts{Routes: []runner.AlertRoute{c.route("b", "b.*")}}))
		s.after(time.Minute, r)
		c.got(t, rooms{"b": {"b"}})
	})
}

func TestAServingNodeGainsChannelsAndNoneWaitsForAnother(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		c := startChat(t)
		r := s.open(runner.Alerts{})
		ctx, stop := context.WithCancel(t.Context())
		var serving sync.WaitGroup
		serving.Go(func() { _ = r.Serve(ctx) })
		defer serving.Wait()
		defer stop()
		dbtest.Eventually(t, "the node to serve", r.Schedules.Healthy)

		s.must(r.ReplaceAlerts(ctx, runner.Alerts{
			Webhook: c.url + "stuck", Heartbeat: c.url + "ping", Routes: []runner.AlertRoute{c.route("a", "a.*")},
		}))
		s.notify(r, bell.TaskFailed, "a.feed", "a")
		dbtest.Eventually(t, "the route's alert and the heartbeat", func() bool { return c.has("a") && c.has("ping") })
		stats, err := r.Jobs.Stats(ctx)
		s.must(err)
		for _, t := range stats {
			if strings.HasSuffix(t.Type, ".webhook") && t.Processing != 1 {
				s.t.Errorf("the route's alert came after the stuck one had ended: %+v", t)
			}
		}
	})
}
