package e2e

import (
	"encoding/json"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

const (
	beatInterval = 2 * time.Second
	// The task is over long before a second node could meet its lock.
	beatTask = `
tasks:
  beat: {schedule: every 2s, command: sleep 0.01; echo "$NODE" >>beats}
`
)

type scheduleRow struct {
	NextAt time.Time `json:"next_at"`
	Missed int
}

// A beatWatch notes whether the schedule of beatTask ever reports a missed due
// time, as it rightly does on a machine that stalls for a whole interval.
type beatWatch struct {
	*node
	stalled atomic.Bool
}

func (n *node) watchBeats() *beatWatch {
	w := &beatWatch{node: n}
	var watching sync.WaitGroup
	n.t.Cleanup(watching.Wait)
	watching.Go(func() {
		for ; n.t.Context().Err() == nil; time.Sleep(beatInterval / 10) {
			w.look()
		}
	})
	return w
}

func (w *beatWatch) look() {
	var page struct{ Items []scheduleRow }
	body := w.request(http.MethodGet, "/api/v1/schedules", w.apiToken).Body
	if json.Unmarshal([]byte(body), &page) == nil && len(page.Items) > 0 && page.Items[0].Missed > 0 {
		w.stalled.Store(true)
	}
}

// wantOneRunForEachDueTime lets the task fire a few more times, and then places
// all its runs on the grid of its due times.
func (w *beatWatch) wantOneRunForEachDueTime() {
	n := w.node
	t := w.t
	t.Helper()
	before := len(n.lines("beats"))
	dbtest.Eventually(t, "four more beats", func() bool { return len(n.lines("beats")) >= before+4 })

	type timedRun struct {
		run
		StartedAt time.Time `json:"started_at"`
	}
	runs := list[timedRun](n, "/runs?task=beat&limit=1000")
	origin := list[scheduleRow](n, "/schedules")[0].NextAt.Add(-1000 * beatInterval)
	slot := func(r timedRun) int { return int(r.StartedAt.Sub(origin) / beatInterval) }
	w.look()

	if len(runs) < before+4 {
		t.Errorf("%d runs are recorded for %d beats", len(runs), before+4)
	}
	for i, r := range runs {
		if r.Trigger != "schedule" || r.Status != "ok" && r.Status != "running" {
			t.Errorf("run %s was started by %s and is %s", r.ID, r.Trigger, r.outcome())
		}
		if i == 0 {
			continue
		}
		if gap := slot(runs[i-1]) - slot(r); gap < 1 || gap > 1 && !w.stalled.Load() {
			t.Errorf("the runs at %s and %s are %d due times apart, want 1", r.StartedAt, runs[i-1].StartedAt, gap)
		}
	}
}

func TestNodesStartedApartShareOneSchedule(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		s.configure(beatTask)
		first := s.serveAs("first")
		beats := first.watchBeats()
		dbtest.Eventually(t, "the first beat", func() bool { return len(s.lines("beats")) > 0 })
		s.serveAs("second")

		beats.wantOneRunForEachDueTime()

		first.stop()
		before := len(s.lines("beats"))
		dbtest.Eventually(t, "the second node to carry on", func() bool { return len(s.lines("beats")) > before })
	})
}

func TestTickFiresSchedulesAndWorksTheirJobs(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		s.configure(`
tasks:
  report: {schedule: every 1s, command: echo report >>done}
jobs:
  keepalive: {schedule: every 1s, payload: {rate: 1.10}, command: 'echo "$(cat)" >>done'}
`)
		tick := func() {
			if e := s.belfry("tick"); e != (exit{}) {
				t.Fatalf("a tick that went well was not silent: %+v", e)
			}
		}
		tick()
		// Several due times pass, and other commands leave them alone.
		before := s.lines("done")
		throughout(3*time.Second, func() { s.belfry("check").want(t, 0) })
		s.enqueue("keepalive", "--delay", "1h")
		wantSet(t, "work done with no tick", s.lines("done"), before...)

		tick()
		wantSet(t, "work done by the tick", s.lines("done")[len(before):], "report", `{"rate":1.10}`)

		s.configure("workers: 0")
		if j := list[job](s.serve(), "/jobs?status=completed")[0]; j.MaxAttempts != 3 {
			t.Errorf("the scheduled job may take %d attempts, want 3", j.MaxAttempts)
		}
	})
}
