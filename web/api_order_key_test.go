package web

import (
	"net/http"
	"testing"

	"github.com/belfry-cron/belfry/runner/job"
)

func TestTheAPIListsTheJobsOfAnOrderKey(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.defineJobs()
		api := s.withToken(apiSecret)
		s.work(job.Request{Type: "mail", OrderKey: "order-7", Label: "first"})
		api.do(http.MethodPost, "/api/v1/jobs", `[
			{"type":"sync","order_key":"order-7","label":"second"},
			{"type":"sync","order_key":"order-70","label":"other","payload":{"note":"order-7"}}]`).want(200)

		api.get("/api/v1/jobs?order_key=order-7").want(200, `"first"`, `"second"`).without(`"other"`).without(`"ignored"`)
		api.get("/api/v1/jobs?order_key=order-7&status=pending").want(200, `"second"`).without(`"first"`).without(`"other"`)
		api.get("/api/v1/jobs?order_key=ORDER-7").want(200, `"items":[]`)
		next := decode[list[job.Job]](api.get("/api/v1/jobs?order_key=order-7&limit=1").want(200, `"second"`)).Next
		api.get("/api/v1/jobs?order_key=order-7&limit=1&after="+*next).want(200, `"first"`, `"next":null`)
	})
}
