package web

import (
	"fmt"
	"testing"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/views"
)

func TestAJobsPageNamesWhatItWaitsFor(t *testing.T) {
	s, ops := newJobSite(t)
	const key = "buyer17<b>"
	ids := s.work(
		job.Request{Type: "sync", OrderKey: key, Payload: []byte(`{"fault":"refused"}`)},
		job.Request{Type: "mail", OrderKey: key},
		job.Request{Type: "mail", OrderKey: key})
	waits := fmt.Sprintf("It waits for job #%d", ids[0])

	ops.get(views.JobPath(ids[2])).want(200, waits, "That job has failed", key).without(key)
	ops.get(views.JobPath(ids[0])).want(200, "The jobs behind it wait", fmt.Sprintf(`id="order-%d"`, ids[2]))
	ops.get("/jobs?status=pending").want(200, "Waits its turn", fmt.Sprintf("Waits for #%d", ids[0]))
	ops.get("/jobs?q=buyer17").want(200, rowOf(ids[0]), rowOf(ids[2]))

	viewer := s.signedIn(auth.Viewer)
	viewer.get(views.JobPath(ids[2])).want(200, waits).without("buyer17")
	viewer.get("/jobs?q=buyer17%3Cb%3E").want(200).without(rowOf(ids[0]), rowOf(ids[2]))
}
