package web

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/task"
)

// wantMetrics allows each value that much over the wanted one, since real time passes too.
func (s *site) wantMetrics(over float64, want map[string]float64) {
	s.t.Helper()
	body := s.withToken(apiSecret).get("/metrics").want(200).without("go_goroutines").body
	for series, least := range want {
		_, rest, _ := strings.Cut(body, "\nbelfry_"+series+" ")
		text, _, _ := strings.Cut(rest, "\n")
		if got, err := strconv.ParseFloat(text, 64); err != nil || got < least || got > least+over {
			s.t.Errorf("%s = %q, want %v", series, text, least)
		}
	}
}

func TestMetricsComeFromTheDatabaseAndOutliveRetention(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		s := newSite(t, address, tokens)
		params := map[string]task.Param{"fail": {}}
		s.define(task.Task{Name: "feed", Params: params, Action: action.Func(func(_ context.Context, in action.Input) error {
			s.advance(2 * time.Second)
			if in.Params["fail"] != "" {
				return errors.New("down")
			}
			return nil
		})})
		cron := s.withToken(cronSecret)
		began := s.node.DB.Now()
		s.wantMetrics(0, map[string]float64{
			`task_runs_total{status="error",task="feed"}`:      0,
			`task_last_success_timestamp_seconds{task="feed"}`: 0,
			`nodes{state="alive"}`:                             1,
		})
		cron.get("/cron/feed").want(200)
		cron.get("/cron/feed?fail=1").want(500)
		cron.get("/cron/feed?fail=1").want(500)
		must(t, s.runner.Tasks.SetPaused(t.Context(), "feed", true))
		for range 3 {
			cron.get("/cron/feed").want(200, "paused")
		}

		// Stands in for retention, and shows that no run is read.
		_, err := s.node.DB.ExecContext(t.Context(), `DELETE FROM belfry_runs`)
		must(t, err)
		other := newSite(t, address, tokens)
		other.define(task.Task{Name: "feed", Action: succeed})
		for _, node := range []*site{s, other} {
			node.wantMetrics(0, map[string]float64{
				`task_runs_total{status="ok",task="feed"}`: 1, `task_runs_total{status="error",task="feed"}`: 2,
				`task_runs_total{status="skipped",task="feed"}`: 3, `task_run_duration_seconds_count{task="feed"}`: 3,
				`task_failure_streak{task="feed"}`: 2, `task_paused{task="feed"}`: 1, `task_missed{task="feed"}`: 0,
			})
			passed := s.node.DB.Now().Sub(began).Seconds()
			node.wantMetrics(passed-6+0.001, map[string]float64{
				`task_run_duration_seconds_sum{task="feed"}`: 6,
				`task_last_duration_seconds{task="feed"}`:    2,
			})
			node.wantMetrics(passed, map[string]float64{
				`task_last_success_timestamp_seconds{task="feed"}`: float64(began.Unix()),
			})
		}
	})
}

func TestMetricsOfQueues(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		parkOrders(s)
		s.defineJobs()
		s.work(faulty("down", ""))
		s.enqueue(job.Request{Type: "mail"}, job.Request{Type: "mail", Delay: 24 * time.Hour})
		s.advance(time.Hour)

		s.wantMetrics(0, map[string]float64{
			`parked_items{queue="expire",state="exhausted"}`: 5, `parked_items{queue="expire",state="waiting"}`: 0,
			`jobs{status="pending",type="mail"}`: 2, `jobs{status="failed",type="sync"}`: 1,
			`job_oldest_wait_seconds{type="sync"}`: 0,
		})
		s.wantMetrics(120, map[string]float64{`job_oldest_wait_seconds{type="mail"}`: 3599})
	})
}
