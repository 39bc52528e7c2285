package web

import (
	"net/http"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/task"
)

func TestAChainShowsOnItsTasksPagesAndInTheAPI(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		prices, mend := failingOn("2026-03-02")
		s.define(
			task.Task{Name: "stock", Action: runnertest.Nothing},
			task.Task{Name: "prices", Action: prices, After: []string{"stock"}},
			task.Task{Name: "feed", Action: runnertest.Nothing, After: []string{"stock", "prices"}},
			task.Task{Name: "alone", Action: runnertest.Nothing},
		)
		s.schedule(schedule.Task, "feed", "5 12 * * *")
		api := s.withToken(apiSecret)
		api.do(http.MethodPost, "/api/v1/tasks/stock/run", "").want(200)
		api.get("/metrics").want(200,
			`belfry_task_chain_due_dates{task="prices"} 1`, `belfry_task_chain_due_dates{task="feed"} 0`)
		s.advance(15 * time.Minute)
		_, err := s.runner.Schedules.Tick(t.Context())
		must(t, err)

		operator := s.signedIn(auth.Operator)
		const held = "waits for prices, which failed for 2026-03-02."
		operator.get("/").want(200, "feed did not run", held, "/tasks/prices?chain=2026-03-02#chain")
		operator.get("/tasks").want(200, "After stock and prices")
		operator.get("/tasks/feed").want(200, "Mon 2 Mar 2026", "This task "+held, "Force: run even if an earlier step").
			inOrder(`id="step-stock"`, `id="step-prices"`, `id="step-feed"`)
		operator.get("/tasks/feed?chain=2026-03-01").want(200, "waits for stock, which has not started for 2026-03-01")
		operator.get("/tasks/feed?chain=soon").want(400, "YYYY-MM-DD")
		operator.get("/tasks/alone").want(200).without(`id="chain"`)
		api.get("/api/v1/tasks").want(200, `"after":["stock","prices"]`)
		api.get("/api/v1/schedules").want(200, `"blocker":{"task":"prices","date":"2026-03-02","status":"failed"}`)
		api.get("/api/v1/tasks/stock/chain").want(200,
			`{"task":"feed","stage":2,"after":["prices","stock"],"status":"waiting","waits_for":["prices"]`)
		api.get("/api/v1/tasks/nothing/chain").want(404)

		mend()
		api.do(http.MethodPost, "/api/v1/tasks/prices/run", "").want(200)
		_, err = s.runner.Schedules.Tick(t.Context())
		must(t, err)
		operator.get("/tasks/feed").want(200, "3 of 3 steps done.")
	})
}
