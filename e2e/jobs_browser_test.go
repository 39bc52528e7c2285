package e2e

import (
	"testing"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

type queuedJob struct{ Status string }

func (n *node) awaitJobs(status string, want int) {
	n.t.Helper()
	dbtest.Eventually(n.t, "jobs to be "+status, func() bool { return len(list[queuedJob](n, "/jobs?status="+status)) == want })
}

func TestRetryingFailedJobsInTheBrowser(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		s.configure(`
jobs:
  erp_sync:
    command: 'echo "calling the ERP"; test -e mended || { echo "the ERP is down" >&2; exit 1; }'
    max_attempts: 1
`)
		s.write("jobs.jsonl", `{"type":"erp_sync","payload":{"order":12345678901234567890}}
{"type":"erp_sync","payload":{"order":2}}
{"type":"erp_sync","payload":{"order":3}}
{"type":"erp_sync","payload":{"order":4},"unique_key":"order-4"}
`)
		s.write("twin.jsonl", `{"type":"erp_sync","payload":{"order":4},"unique_key":"order-4","delay_seconds":3600}`)
		s.belfry("import", "jobs", "jobs.jsonl").want(t, 0)
		n := s.serve()
		n.awaitJobs("failed", 4)
		s.belfry("import", "jobs", "twin.jsonl").want(t, 0)
		s.write("mended", "")
		b := n.signIn()

		b.visit("/jobs")
		b.see("Failed, by cause", "the ERP is down")
		b.click(b.link("#1"))
		b.see("Attempt 1", "calling the ERP", "12345678901234567890")
		b.press("Retry")
		b.told("Queued 1 job")
		b.see("Attempt 2", "Completed")

		b.visit("/jobs?status=failed")
		b.press("Retry all")
		b.told("Queued 2 jobs", "Job #4 was merged into its pending twin #5")
		b.see("No failed jobs")
		b.click(b.link("See job #5"))
		b.see("Job #5", "order-4")
		dbtest.Eventually(t, "the retried jobs to complete", func() bool {
			return get[queuedJob](n, "/jobs/2").Status == "completed" && get[queuedJob](n, "/jobs/3").Status == "completed"
		})
	})
}

func TestDisablingAScheduleInTheBrowser(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		s.configure(`
tasks:
  shop.feed:
    command: 'true'
    schedule: 30 3 * * *
`)
		n := s.serve()
		b := n.signIn()
		b.visit("/schedules")
		b.see("03:30", "Enabled")

		b.press("Disable: shop.feed")
		b.told("The schedule of shop.feed is disabled")
		b.visit("/tasks/shop.feed")
		b.see("Disabled", "03:30")

		schedules := list[struct{ Enabled bool }](s.serve(), "/schedules")
		if len(schedules) != 1 || schedules[0].Enabled {
			t.Errorf("a node that starts later has %+v, want one disabled schedule", schedules)
		}
	})
}
