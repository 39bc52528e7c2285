package web

import (
	"fmt"
	"html"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/pool"
	"github.com/belfry-cron/belfry/runner/task"
)

func TestANotificationLeadsToAllOfItsJobsAndNoOthers(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.defineJobs()
		s.work(faulty("before", "a"))
		s.work(faulty("counted", "b"), faulty("counted", "c"))
		s.advance(11 * time.Minute)
		s.work(faulty("counted", "d"))
		s.work(faulty("after", "e"))
		ops := s.signedIn(auth.Operator)

		path := html.UnescapeString(ops.get("/notifications").capture(`href="([^"]+)"[^>]*>\d jobs of sync failed`))
		ops.get(path).want(200, rowOf(2), rowOf(3), "Retry selected").without(rowOf(1), rowOf(5))

		_, err := s.runner.Jobs.Cancel(t.Context(), job.Filter{})
		must(t, err)
		ops.get(path).want(200, "None of them is failed")
	})
}

func TestARetryOnTheAllTabLeavesAJobThatWasCancelledSinceItWasShown(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		s.defineJobs()
		s.work(faulty("no", "a"), faulty("no", "b"), faulty("no", "c"))
		cancel := func(id int64) {
			_, err := s.runner.Jobs.Cancel(t.Context(), job.Filter{IDs: []int64{id}})
			must(t, err)
		}
		shown := func(id int) string { return fmt.Sprintf(`name="uncancelled" value="%d"`, id) }
		cancel(1)
		ops := s.signedIn(auth.Operator)
		ops.get("/jobs").want(200, shown(2), shown(3)).without(shown(1))
		cancel(2)

		ops.post("/jobs/retry", "id", "1", "id", "2", "id", "3", "uncancelled", "2", "uncancelled", "3")
		s.wantJobs(job.Pending, 1, 3)
		s.wantJobs(job.Cancelled, 2)
	})
}

func TestAJobTypeSaysThatItsPoolIsDown(t *testing.T) {
	eachSite(t, func(t *testing.T, s *site) {
		broken, err := pool.New(pool.Options{Name: "app", Script: "exit 1"})
		must(t, err)
		s.define(task.Task{Name: "feed", Action: broken})
		must(t, s.runner.Jobs.Define(t.Context(),
			job.Type{Name: "sync", Action: pool.Checked{Pool: broken}}, job.Type{Name: "mail", Action: succeed}))
		s.enqueue(job.Request{Type: "sync"}, job.Request{Type: "mail"})
		viewer := s.signedIn(auth.Viewer)
		viewer.get("/jobs").want(200).without("Its pool is down")

		_, err = s.runner.Tasks.Run(t.Context(), task.Request{Task: "feed", Trigger: task.Cron})
		must(t, err)
		viewer.get("/jobs?type=sync").want(200, "Its pool is down")
		viewer.get("/jobs?type=mail").want(200).without("Its pool is down")
		viewer.get("/jobs/1").want(200, "Pool app cannot start its workers")
	})
}
