package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/views"
)

// defineJobs defines "sync", whose one attempt fails with its payload's fault, and "mail", which succeeds.
func (s *site) defineJobs() {
	s.t.Helper()
	sync := action.Func(func(_ context.Context, in action.Input) error {
		var payload struct{ Fault string }
		_, _ = io.WriteString(in.Output, "calling the ERP")
		if err := json.Unmarshal(in.Payload, &payload); err != nil || payload.Fault == "" {
			return err
		}
		return errors.New(payload.Fault)
	})
	must(s.t, s.runner.Jobs.Define(s.t.Context(),
		job.Type{Name: "sync", Action: sync, MaxAttempts: 1, Concurrency: 20}, job.Type{Name: "mail", Action: succeed}))
}

func faulty(fault, key string) job.Request {
	return job.Request{Type: "sync", UniqueKey: key, Payload: fmt.Appendf(nil, `{"fault":%q}`, fault)}
}

func (s *site) enqueue(requests ...job.Request) []int64 {
	s.t.Helper()
	ids, err := s.runner.Jobs.Enqueue(s.t.Context(), requests...)
	must(s.t, err)
	return ids
}

// work enqueues jobs and works all that are due.
func (s *site) work(requests ...job.Request) []int64 {
	s.t.Helper()
	ids := s.enqueue(requests...)
	_, err := s.runner.Jobs.Work(s.t.Context(), 100)
	must(s.t, err)
	return ids
}

func (s *site) wantJobs(want job.Status, ids ...int64) {
	s.t.Helper()
	for _, id := range ids {
		j, err := s.runner.Jobs.Get(s.t.Context(), id)
		must(s.t, err)
		if j.Status != want {
			s.t.Errorf("job %d is %s, want %s", id, j.Status, want)
		}
	}
}

func rowOf(id int64) string { return fmt.Sprintf(`id="job-%d"`, id) }

func TestRetryingACauseNamesTheTwinAndLeavesOtherCauses(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.defineJobs()
		ids := s.work(faulty("order 1 timed out", ""), faulty("order 2 timed out", ""),
			faulty("order 3 timed out", "order-3"), faulty(markup, ""))
		twin := s.enqueue(faulty("", "order-3"))[0]
		causes, err := s.runner.Jobs.Causes(t.Context())
		must(t, err)
		ops := s.signedIn(auth.Operator)

		ops.get("/jobs").want(200, "Failed, by cause", "3 jobs", "of 20", markup).without(markup)
		ops.get("/jobs?status=failed&cause="+url.QueryEscape(causes[0].Cause)).
			want(200, "Showing only errors like", rowOf(ids[0])).without(rowOf(ids[3]))
		ops.post("/jobs/retry", "all", "1", "type", "sync", "status", "failed", "cause", causes[0].Cause).
			says("Queued 2 jobs", fmt.Sprintf("Job #%d was merged into its pending twin #%d.", ids[2], twin))

		s.wantJobs(job.Pending, ids[0], ids[1], twin)
		s.wantJobs(job.Failed, ids[3])
		s.wantAudit("operator", "job.retry", "2 jobs", fmt.Sprint("twin #", twin))
		ops.get(views.JobPath(ids[2])).want(200, "Merged", fmt.Sprint("See job #", twin))
		ops.get("/jobs?status=cancelled").want(200, rowOf(ids[2]), "Merged into")
	})
}

func TestBulkActionsOnJobsAskWithTheCount(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.defineJobs()
		mail := job.Request{Type: "mail"}
		done := s.work(mail)[0]
		ids := s.enqueue(mail, mail, mail, faulty("", ""))
		ops := s.signedIn(auth.Operator)

		ops.post("/jobs/cancel").says("tick at least one job")
		ops.post("/jobs/cancel", "id", fmt.Sprint(done)).says("Nothing was changed")
		ops.post("/jobs/cancel", "id", fmt.Sprint(ids[0]), "id", fmt.Sprint(ids[1])).says("Cancel 2 jobs?")
		ops.post("/jobs/cancel", "all", "1", "type", "mail").says("Cancel 3 jobs?")
		s.wantJobs(job.Pending, ids...)
		s.wantAudit("operator", "user.sign_in")

		ops.post("/jobs/cancel", "all", "1", "type", "mail", "confirm", "1").says("Cancelled 3 jobs.")
		s.wantAudit("operator", "job.cancel", `"group":"mail"`, "3 jobs")
		ops.post("/jobs/retry", "all", "1", "type", "mail", "status", "cancelled").says("Retry 3 jobs?")
		s.wantJobs(job.Cancelled, ids[:3]...)

		ops.post("/jobs/retry", "id", fmt.Sprint(ids[0]), "id", fmt.Sprint(done)).says("Queued 1 job", "Left 1 job alone")
		s.wantJobs(job.Pending, ids[0], ids[3])
	})
}

func TestOnlyOperatorsSeeWhatAJobCarries(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.defineJobs()
		payload := `{"order":12345678901234567890,"to":"buyer17","fault":"no such account"}`
		id := s.work(job.Request{Type: "sync", UniqueKey: "key-of-buyer17", Payload: []byte(payload)})[0]
		ops := s.signedIn(auth.Operator)
		reader := s.signedIn(auth.Viewer)

		ops.get(views.JobPath(id)).want(200, `"order": 12345678901234567890`, "key-of-buyer17", "Attempt 1", "calling the ERP")
		ops.get("/jobs?q=buyer17").want(200, rowOf(id))

		for _, path := range []string{"/jobs", views.JobPath(id), fmt.Sprint("/jobs?q=", id)} {
			reader.get(path).want(200, "no such account").without("12345678901234567890", "buyer17", "calling the ERP")
		}
		reader.get("/jobs?q=buyer17").want(200, "No jobs match").without(rowOf(id))
		reader.get("/jobs?unique_key=wrong-guess").want(200, rowOf(id))
	})
}

func TestJobsArePagedInTheURL(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		reader := s.signedIn(auth.Viewer)
		reader.get("/jobs").want(200, "No job types yet")
		s.defineJobs()
		var requests []job.Request
		for i := range pageSize + 1 {
			requests = append(requests, job.Request{Type: "mail", Delay: time.Duration(i) * time.Minute})
		}
		ids := s.enqueue(requests...)

		afterID := views.JobsPath(job.Filter{Status: job.Pending}, ids[pageSize-1])
		first := reader.get("/jobs?status=Pending").want(200, "51 jobs", rowOf(ids[0])).without(rowOf(ids[pageSize]))
		reader.get(first.nextPage()).want(200, "51 jobs", rowOf(ids[pageSize])).without(rowOf(ids[0]))
		reader.get(afterID).want(200, "51 jobs", rowOf(ids[pageSize])).without(rowOf(ids[0]))
		reader.get("/jobs?status=failed").want(200, "No failed jobs")
		reader.get("/jobs?status=done").want(400, "must be one of")
		reader.get("/jobs/999").want(404)
	})
}

func TestAPausedTypeWaitsAndSaysWhy(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.defineJobs()
		ops := s.signedIn(auth.Operator)

		ops.post("/job-types/mail/pause").says("mail is paused", "Resume")
		s.wantAudit("operator", "job_type.pause", "mail")
		id := s.work(job.Request{Type: "mail"})[0]
		ops.get(views.JobPath(id)).want(200, "waits until it is resumed")

		ops.post("/job-types/mail/resume").says("no longer paused")
		s.wantAudit("operator", "job_type.resume", "mail")
		s.work(job.Request{Type: "mail"})
		s.wantJobs(job.Completed, id)
		ops.post("/job-types/nothing/pause").says(`Unknown job type "nothing"`)
	})
}

func TestRowsOfTheInboxThatCannotRunSayWhy(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		s := newSite(t, address, tokens)
		s.defineJobs()
		for _, values := range []string{`('mial', '{}')`, `('mail', '{oops')`} {
			_, err := dbtest.Pool(t, address).Exec(`INSERT INTO belfry_inbox (type, payload) VALUES ` + values)
			must(t, err)
			s.withToken(cronSecret).get("/cron/Belfry/Tick?limit=0").want(200, `"jobs":0`)
		}
		ops := s.signedIn(auth.Operator)

		ops.get("/jobs").want(200, "No node has this type")
		ops.get("/jobs/1").want(200, "No node has the type mial")
		ops.get("/jobs/2").want(200, "payload is not JSON").without(views.PathRetryJobs)
	})
}
