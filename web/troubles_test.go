package web

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/job"
)

func TestFailingQueuesShowOnTheOverviewInTheAPIAndInMetrics(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		refuse := action.Func(func(context.Context, action.Input) error { return errors.New("<b>refused</b>") })
		mail := job.Type{Name: "mail", Action: refuse, FailingAfter: 2, AlertWait: time.Minute}
		must(t, s.runner.Jobs.Define(t.Context(), mail))
		s.work(job.Request{Type: "mail"}, job.Request{Type: "mail"})
		api := s.withToken(apiSecret)
		const results = "/api/v1/queues/orders/results"
		api.do(http.MethodPost, results, `{"failing_after":-1}`).want(400, "failing_after is at least 1")
		api.do(http.MethodPost, results, `{"failing_after":1,"failed":[{"item_id":1,"error":"timed out"}]}`).want(200)
		s.advance(3 * time.Minute)
		must(t, s.node.Watch(t.Context()))

		viewer := s.signedIn(auth.Viewer)
		viewer.get("/").want(200,
			"2 jobs of mail failed in a row", "<b>refused</b>", "1 item of orders failed in a row",
			"The oldest job of mail has waited 2 min",
		)
		api.get("/api/v1/job-types").want(200, `"failure_streak":2`, `"failing_since":"20`, `"backlog_since":"20`)
		api.get("/api/v1/queues").want(200, `"queue":"orders","failure_streak":1,"last_error":"timed out","failing_since":"20`)
		api.get("/metrics").want(200,
			`belfry_job_failure_streak{type="mail"} 2`, `belfry_job_type_failing{type="mail"} 1`,
			`belfry_job_type_backlog{type="mail"} 1`, `belfry_item_queue_failing{queue="orders"} 1`, "belfry_nodes_lost 0",
		)

		api.do(http.MethodPost, results, `{"succeeded":[2]}`).want(200)
		viewer.get("/").want(200).without("of orders failed in a row")
		api.get("/metrics").want(200, `belfry_item_queue_failing{queue="orders"} 0`)
	})
}
