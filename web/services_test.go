package web

import (
	"testing"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/service"
	"github.com/belfry-cron/belfry/runner/task"
)

func TestAServiceShowsInThePagesTheAPIAndTheMetrics(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		viewer := s.signedIn(auth.Viewer)
		viewer.get("/services").want(200, "No service is described")
		rate, err := service.ParseRate("10/s")
		must(t, err)
		must(t, s.runner.Services.Define(t.Context(), service.Service{Name: "erp", Rate: rate, Concurrency: 4, BreakAfter: 1}))
		unavailable := action.Command{Script: "echo '<i>no answer' >&2; exit 69"}
		s.define(task.Task{Name: "export", Service: "erp", Action: unavailable})
		must(t, s.runner.Jobs.Define(t.Context(), job.Type{Name: "payment", Service: "erp", Action: unavailable}))
		_, err = s.runner.Tasks.Run(t.Context(), task.Request{Task: "export", Trigger: task.Cron})
		must(t, err)
		_, err = s.runner.Jobs.Enqueue(t.Context(), job.Request{Type: "payment"})
		must(t, err)
		_, err = s.runner.Jobs.Work(t.Context(), 1)
		must(t, err)

		viewer.get("/services").without("<i>", "Pause").
			want(200, "Down", "<i>no answer", "About 1 of 600 in the last minute, at 10/s", "0 of 4", "1 pending", "export")
		viewer.get("/").want(200, "The service erp is down", "1 job pending")
		viewer.get("/tasks/export").want(200, "The service erp went down", "See the service")
		viewer.get("/jobs/1").want(200, "The service erp went down", "This job waits")
		viewer.get("/jobs").want(200, "Waits for its service")
		viewer.post("/services/erp/pause").want(403)
		api := s.withToken(apiSecret)
		api.get("/api/v1/services").want(200, `"name":"erp"`, `"state":"down"`, `"pending_jobs":1`, `"job_types":["payment"]`)
		api.get("/metrics").want(200, `belfry_service_state{service="erp",state="down"} 1`,
			`belfry_service_calls_total{service="erp"} 1`, `belfry_service_pending_jobs{service="erp"} 1`)

		api.post("/api/v1/services/crm/pause").want(404, "no such service")

		operator := s.signedIn(auth.Operator)
		operator.post("/services/erp/pause").want(303)
		operator.get("/").want(200, "The service erp is paused", "Resume")
		operator.get("/audit").want(200, "Paused the service")
		operator.post("/services/erp/resume").want(303)
		api.get("/api/v1/services").want(200, `"state":"down"`)
	})
}
