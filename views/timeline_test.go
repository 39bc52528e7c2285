package views

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/job"
)

func TestTimelineTellsWaitingFromWorking(t *testing.T) {
	at := func(seconds int) time.Time { return noon.Add(time.Duration(seconds) * time.Second) }
	failed := []job.Attempt{{Number: 1, DueAt: at(0), StartedAt: at(2), EndedAt: at(5), Status: action.Failed}}
	const first = "Attempt 1 Failed 0s 2s 3s"
	for name, c := range map[string]struct {
		job      job.Job
		attempts []job.Attempt
		want     []string // not due, waiting for a worker, working
	}{
		"a silent success has no record": {
			job.Job{Status: job.Completed, Attempts: 2, ScheduledAt: at(15), StartedAt: new(at(16)), EndedAt: new(at(20))}, failed,
			[]string{first, "Attempt 2 Completed 10s 1s 4s"}},
		"under way": {
			job.Job{Status: job.Processing, Attempts: 1, ScheduledAt: at(0), StartedAt: new(at(10))}, nil,
			[]string{"Attempt 1 Processing 0s 10s 20s"}},
		"backing off": {
			job.Job{Status: job.Pending, Attempts: 1, ScheduledAt: at(65)}, failed,
			[]string{first, "Waiting Pending 25s 0s 0s"}},
		"failed for good": {
			job.Job{Status: job.Failed, Attempts: 1, StartedAt: new(at(2)), EndedAt: new(at(5))}, failed,
			[]string{first}},
		"due before it was enqueued, then cancelled": {
			job.Job{Status: job.Cancelled, ScheduledAt: at(-60), EndedAt: new(at(7))}, nil,
			[]string{"Waiting Cancelled 0s 7s 0s"}},
	} {
		c.job.CreatedAt = noon
		var got []string
		for _, s := range newTimeline(c.job, c.attempts, at(30)) {
			got = append(got, fmt.Sprintf("%s %s %v %v %v", s.title(), s.status.word, s.delayed(), s.queued(), s.worked()))
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
