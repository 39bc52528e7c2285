package web

import (
	"fmt"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/job"
)

func TestAConfirmedActionTakesOnlyWhatItsQuestionCounted(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.defineJobs()
		ops := s.signedIn(auth.Operator)

		s.work(faulty("order 1 timed out", ""), faulty("order 2 timed out", ""))
		causes, err := s.runner.Jobs.Causes(t.Context())
		must(t, err)
		question := ops.post("/jobs/cancel", "all", "1", "status", "failed", "cause", causes[0].Cause).
			says("Cancel 2 jobs?", "order 2 timed out")
		late := s.work(faulty("order 3 timed out", ""))
		question.confirm().says("Cancelled 2 jobs.")
		s.wantJobs(job.Failed, late...)
		ops.get("/audit").want(200, "all failed jobs with the cause “order 2 timed out”")

		s.enqueueMail(120)
		question = ops.post("/jobs/cancel", "all", "1", "status", "pending").says("Cancel 120 jobs?")
		s.enqueueMail(30)
		question.confirm().says("Cancelled 120 jobs.")
		question.confirm().says("Cancelled 120 jobs.")
		ops.get("/jobs?status=pending").want(200, "30 jobs")

		s.park("a", "b")
		question = ops.post("/parked/dismiss", "all", "1").says("Dismiss 2 items?")
		s.park("c")
		question.confirm().says("Dismissed 2 items.")
		question = ops.post("/parked/clear", "all", "1").says("Clear 3 items?")
		s.park("d")
		question.confirm().says("Cleared 3 items.")
		ops.get("/parked").want(200, ">d<").without(">c<")
	})
}

func TestAQuestionCanBeAnsweredOnlyWhileItIsOpen(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.defineJobs()
		s.enqueueMail(2)
		ops := s.signedIn(auth.Operator)
		asked := ops.post("/jobs/cancel", "all", "1", "back", "/jobs?type=mail")
		path := asked.header.Get("Location")
		question := asked.says("Cancel 2 jobs?")

		s.signedIn(auth.Viewer).get(path).want(403)
		ops.post("/jobs/retry", "bulk", question.capture(`name="bulk" value="(\d+)"`)).says("nothing at this address")
		question.confirm().says("Cancelled 2 jobs.")
		ops.get(path).redirectsTo("/jobs?type=mail")

		question = ops.post("/jobs/retry", "all", "1", "status", "cancelled").says("Retry 2 jobs?")
		s.advance(25 * time.Hour)
		must(t, s.runner.Upkeep(t.Context()))
		question.confirm().says("the question is too old")
	})
}

func TestRetryAllSparesWhatAPersonPutAside(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.defineJobs()
		ids := s.work(faulty("refused", ""), faulty("refused", ""), faulty("refused", ""))
		s.park("a", "b")
		items, err := s.runner.Failures.List(t.Context(), failure.Filter{}, 0, 1)
		must(t, err)
		ops := s.signedIn(auth.Operator)
		ops.post("/jobs/cancel", "id", fmt.Sprint(ids[0])).says("Cancelled 1 job")
		ops.post("/parked/dismiss", "id", fmt.Sprint(items[0].ID)).says("Dismissed 1 item")

		ops.post("/jobs/retry", "id", fmt.Sprint(ids[0]), "status", "failed").says("Nothing was changed")
		question := ops.post("/jobs/retry", "all", "1").says("Retry 2 jobs?", "leaves out 1 cancelled job")
		question.confirm().says("Queued 2 jobs")
		s.wantJobs(job.Cancelled, ids[0])

		ops.post("/parked/retry", "id", fmt.Sprint(items[0].ID), "state", "waiting").says("its state has changed")
		ops.post("/parked/retry", "all", "1").says("Made 1 item due", "leaves out 1 dismissed item")
		ops.post("/parked/retry", "all", "1", "q", "b").says("Nothing was changed", "leaves out 1 dismissed item")
		ops.get("/parked?state=dismissed").want(200, ">b<")
		ops.post("/parked/retry", "all", "1", "state", "dismissed").says("Made 1 item due")
		ops.get("/parked?state=dismissed").without(">b<")
	})
}

func TestARetrySaysThatItsTypeIsPaused(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.defineJobs()
		ids := s.work(faulty("refused", ""))
		must(t, s.runner.Jobs.SetPaused(t.Context(), "sync", true))

		s.signedIn(auth.Operator).post("/jobs/retry", "id", fmt.Sprint(ids[0])).
			says("Made 1 job due. 1 job cannot start yet: the type is paused.").without("start now")
	})
}

func TestARetrySaysThatNoNodeWorksItsType(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.defineJobs()
		ids := s.work(faulty("refused", ""))
		must(t, s.runner.Jobs.Replace(t.Context(), nil))
		s.advance(time.Hour)

		s.signedIn(auth.Operator).post("/jobs/retry", "id", fmt.Sprint(ids[0])).says("no running node works the type")
	})
}
