package web

import (
	"net/http"
	"testing"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/runner/task"
)

func TestEveryPageShowsTheHold(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		operator := s.signedIn(auth.Operator)
		viewer := s.signedIn(auth.Viewer)
		operator.get("/nodes").want(200, "Hold all work").without("Work is on hold")
		operator.post("/hold", "for", "soon").says("how long the hold lasts")
		operator.post("/hold", "for", "15m", "reason", "<b>deploy</b>").want(303)

		for _, path := range []string{"/", "/tasks", "/runs", "/jobs", "/schedules", "/parked", "/nodes", "/account"} {
			viewer.get(path).want(200, "Work is on hold: <b>deploy</b>", "in 15 min").without("Release hold")
		}
		operator.get("/nothing").want(404, "Work is on hold", "Release hold")

		operator.post("/hold/release").want(303)
		operator.get("/audit").want(200, "Put all work on hold", "Released the hold").without("Work is on hold")
	})
}

func TestHoldAndPauseThroughTheAPI(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		slow, open := gated()
		s.define(task.Task{Name: "feed", Action: succeed}, task.Task{Name: "slow", Action: slow})
		api := s.withToken(apiSecret)
		api.do(http.MethodPost, "/api/v1/hold", `{"for":3600}`).want(400, "a duration is a string")
		api.do(http.MethodPost, "/api/v1/hold?for=0s", "").want(400, "not a duration over 0")
		api.get("/api/v1/hold").want(200, `"held":false`, `"idle":false`)
		api.do(http.MethodPost, "/api/v1/tasks/slow/run?wait=0", "").want(202)

		api.do(http.MethodPost, "/api/v1/hold", `{"reason":"deploy"}`).want(200, `"held":true`, `"idle":false`, `"run_ids":[1]`)
		open()
		api.do(http.MethodPost, "/api/v1/hold?wait=1m", "").want(200, `"reason":"deploy"`, `"idle":true`)
		api.get("/metrics").want(200, "belfry_held 1")
		s.withToken(cronSecret).get("/cron/feed").want(200, `"status":"skipped"`, `"reason":"held"`)
		api.do(http.MethodDelete, "/api/v1/hold", "").want(200)
		api.get("/metrics").want(200, "belfry_held 0")

		api.do(http.MethodPost, "/api/v1/tasks/Feed/pause", "").want(200)
		api.do(http.MethodPost, "/api/v1/tasks/feed/run", "").want(200, `"reason":"paused"`)
		api.do(http.MethodPost, "/api/v1/tasks/feed/resume", "").want(200)
		api.do(http.MethodPost, "/api/v1/tasks/feed/run", "").want(200, `"status":"ok"`)
		api.do(http.MethodPost, "/api/v1/tasks/nothing/pause", "").want(404, "unknown_task")
	})
}
