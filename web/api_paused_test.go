package web

import (
	"testing"

	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/task"
)

func TestTheAPIGivesAPausedTaskNoNextTime(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.define(task.Task{Name: "feed", Action: succeed})
		s.schedule(schedule.Task, "feed", "every 10m")
		api := s.withToken(apiSecret)

		api.get("/api/v1/schedules").want(200, `"paused":false`, `"next_at":"20`)
		must(t, s.runner.Tasks.SetPaused(t.Context(), "feed", true))
		api.get("/api/v1/schedules").want(200, `"paused":true`, `"next_at":null`)
	})
}
