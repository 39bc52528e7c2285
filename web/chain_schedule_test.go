package web

import (
	"testing"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/task"
)

func TestAChainedTasksScheduleShowsNoCatchUp(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.define(
			task.Task{Name: "stock", Action: runnertest.Nothing},
			task.Task{Name: "feed", Action: runnertest.Nothing, After: []string{"stock"}},
		)
		s.schedule(schedule.Task, "stock", "0 2 * * *")
		s.schedule(schedule.Task, "feed", "0 6 * * *")

		operator := s.signedIn(auth.Operator)
		operator.get("/tasks/stock").want(200, "Grace", "Catch-up")
		operator.get("/tasks/feed").want(200, "Grace").without("Catch-up")
	})
}
