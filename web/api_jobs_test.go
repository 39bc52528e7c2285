package web

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/belfry-cron/belfry/runner/job"
)

func TestEnqueueAndReadJobsThroughTheAPI(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.defineJobs()
		api := s.withToken(apiSecret)
		const one = `{"type":"sync","unique_key":"a ","payload":{"fault":"down","order":12345678901234567890}}`

		id := decode[struct{ ID int64 }](api.do(http.MethodPost, "/api/v1/jobs", one).want(200)).ID
		ids := decode[struct{ IDs []int64 }](api.do(http.MethodPost, "/api/v1/jobs", `[{"type":"mail"},`+one+`]`).want(200)).IDs
		if len(ids) != 2 || ids[1] != id {
			t.Fatalf("ids = %v, want a new one and the twin %d", ids, id)
		}
		api.do(http.MethodPost, "/api/v1/jobs", `[]`).want(200, `{"ids":[]}`)
		api.get("/api/v1/jobs?unique_key=a%20").want(200, `"type":"sync"`).without(`"mail"`)
		api.get("/api/v1/jobs?unique_key=a").want(200, `"items":[]`)
		next := decode[list[job.Job]](api.get("/api/v1/jobs?limit=1").want(200, `"type":"mail"`)).Next
		api.get("/api/v1/jobs?limit=1&after="+*next).want(200, `"type":"sync"`, `"next":null`)

		s.work(job.Request{Type: "mail"})
		api.get(fmt.Sprint("/api/v1/jobs/", id)).
			want(200, `"status":"failed"`, `"attempts":1`, `12345678901234567890`, `"output":"calling the ERP"`)
		api.get("/api/v1/job-types").want(200, `"type":"mail"`, `"completed":2`, `"failed":1`)
	})
}

func TestABadJobIsRefusedWithItsFieldAndAddsNothing(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.defineJobs()
		api := s.withToken(apiSecret)
		const good = `{"type":"mail"},`
		for _, c := range []struct {
			body       string
			status     int
			code, text string
		}{
			{``, 400, "invalid_job", "there is none"},
			{`[` + good + `{"type":"nothing"}]`, 400, "unknown_type", "nothing"},
			{`[` + good + `{"type":"mail","priority":256}]`, 400, "invalid_job", "priority"},
			{`{"type":"mail","paylod":{}}`, 400, "invalid_job", "paylod"},
			{`{"type":"mail","payload":{"a":}}`, 400, "invalid_job", "line 1"},
			{`{"type":"mail","payload":"` + strings.Repeat("x", 1<<20) + `"}`, 413, "too_large", "payload"},
			{`[` + strings.Repeat(good, 1000) + `{"type":"mail"}]`, 413, "too_large", "1000"},
		} {
			api.do(http.MethodPost, "/api/v1/jobs", c.body).want(c.status, `"code":"`+c.code+`"`, c.text)
		}
		api.get("/api/v1/jobs").want(200, `"items":[]`)
	})
}

func TestActOnJobsThroughTheAPI(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.defineJobs()
		api := s.withToken(apiSecret)
		ids := s.work(faulty("down", ""), faulty("down", "k"), job.Request{Type: "mail"})
		twin := s.enqueue(faulty("", "k"))[0]
		act := func(id int64, verb string) reply { return api.post(fmt.Sprintf("/api/v1/jobs/%d/%s", id, verb)) }

		act(ids[0], "retry").want(200)
		s.wantJobs(job.Pending, ids[0])
		s.wantAudit("api", "job.retry")
		act(ids[0], "cancel").want(200)
		s.wantJobs(job.Cancelled, ids[0])
		s.wantAudit("api", "job.cancel")
		act(ids[1], "retry").want(200, fmt.Sprint(`"merged_into":`, twin))
		act(ids[2], "retry").want(409, "not_retryable")
		act(ids[2], "cancel").want(409, "not_running")
		act(999, "retry").want(404, "not_found")

		api.post("/api/v1/job-types/mail/pause").want(200)
		api.get("/api/v1/job-types").want(200, `"type":"mail","paused":true`)
		api.post("/api/v1/job-types/mail/resume").want(200)
		s.wantAudit("api", "job_type.resume", "mail")
		api.post("/api/v1/job-types/nothing/pause").want(404)
	})
}
