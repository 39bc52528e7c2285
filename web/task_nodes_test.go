package web

import (
	"regexp"
	"testing"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/runnertest"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/task"
)

func TestAStoppedHostsTaskShowsUntilItIsForgotten(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		s := newSite(t, address, tokens)
		stopped := runnertest.Open(t, address, task.Task{
			Name: "feed", Description: markup, RunsOn: "web1", Action: runnertest.Nothing, OncePerDate: task.OnceSuccess,
			Params: map[string]task.Param{"shop": {Default: "a", Pattern: regexp.MustCompile("[a-z]")}},
		})
		spec, err := schedule.Parse("30 3 * * *")
		must(t, err)
		must(t, stopped.Schedules.Define(t.Context(), schedule.Schedule{Kind: schedule.Task, Name: "feed", Spec: spec}))
		must(t, stopped.Publish(t.Context()))
		must(t, stopped.Close())
		ops := s.signedIn(auth.Operator)

		ops.get("/tasks").want(200, "Runs on web1, which is not serving").without(markup)
		ops.get("/schedules").want(200, "30 3 * * *")
		ops.post("/schedules/task/feed/disable").says("is disabled")
		ops.post("/tasks/feed/run").says("no node with the label web1 is serving")
		ops.get("/").want(200, "1 trigger of feed cannot start")
		ops.get("/tasks/feed").want(200, "Waiting triggers", "Forget this task").without(markup)
		s.signedIn(auth.Viewer).get("/tasks/feed").want(200, "Waiting triggers").without("Forget this task", "Cancel trigger")

		ops.post("/requests/1/cancel").says("is cancelled").without("Waiting triggers")
		ops.post("/requests/1/cancel").says("no longer waits")
		s.wantAudit("operator", "trigger.cancel", "feed")

		ops.post("/tasks/feed/forget").want(303)
		ops.get("/tasks/feed/forget").want(200, "Forget feed?")
		ops.post("/tasks/feed/forget?confirm=1").says("feed is retired").without("Runs on web1")
		s.wantAudit("operator", "task.forget", "feed")
		ops.get("/tasks/feed").want(404)
		ops.get("/schedules").want(200).without("30 3 * * *")
	})
}
