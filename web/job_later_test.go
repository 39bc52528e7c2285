package web

import (
	"context"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/views"
)

func TestAViewerSeesAndFindsALabel(t *testing.T) {
	s, _ := newJobSite(t)
	ids := s.enqueue(job.Request{Type: "mail", Label: `App\Jobs\Invoice`}, job.Request{Type: "mail"})
	viewer := s.signedIn(auth.Viewer)

	viewer.get("/jobs?q=invoice").want(200, rowOf(ids[0]), `App\Jobs\Invoice`).without(rowOf(ids[1]))
	viewer.get(views.JobPath(ids[0])).want(200, `App\Jobs\Invoice`)
}

func TestAJobThatIsPutOffDoesNotLookFailed(t *testing.T) {
	s, ops := newJobSite(t)
	notYet := action.Func(func(context.Context, action.Input) error { return action.PutOff(time.Hour) })
	must(t, s.runner.Jobs.Define(t.Context(), job.Type{Name: "ship", Action: notYet}))

	id := s.work(job.Request{Type: "ship"})[0]

	ops.get(views.JobPath(id)).want(200, "Not ready yet", "uses no attempt", "0 of 10").without("Failed")
}
