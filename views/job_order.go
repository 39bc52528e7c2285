package views

import (
	"fmt"
	"time"

	"github.com/belfry-cron/belfry/runner/job"
)

// MaxJobsInOrder is how many jobs of an order key a job's page lists.
const MaxJobsInOrder = 8

var statusWaitsForTurn = status{"Waits its turn", glyphClock, Neutral}

// whyItWaits says how the first job of the order key stands.
func (p JobPage) whyItWaits(now time.Time) (Tone, string) {
	// The first may have ended between the two reads.
	if len(p.Order) == 0 || p.Order[0].ID != p.Job.WaitsFor {
		return Neutral, ""
	}
	switch first := p.Order[0]; {
	case first.Status == job.Failed:
		return Warning, "That job has failed, and holds back the others until it is retried or cancelled."
	case first.Status == job.Processing:
		return Neutral, "That job is being processed."
	case first.ScheduledAt.After(now) && first.LastError != "":
		return Warning, "That job will be tried again " + relative(first.ScheduledAt, now) + "."
	case first.ScheduledAt.After(now):
		return Neutral, "That job is due " + relative(first.ScheduledAt, now) + "."
	}
	return Neutral, "That job has yet to start."
}

// holdsBackOthers is true of the first of several jobs with an order key.
func (p JobPage) holdsBackOthers() bool { return len(p.Order) > 1 && p.Order[0].ID == p.Job.ID }

func (p JobPage) orderHint() string {
	if len(p.Order) > MaxJobsInOrder {
		return fmt.Sprintf("The first %d unfinished jobs with this order key. They run one at a time.", MaxJobsInOrder)
	}
	return "The unfinished jobs with this order key. They run one at a time."
}

// waitLabel names the time between a job's being due and its start.
func waitLabel(j job.Job) string {
	if j.OrderKey != "" {
		return "Waiting for its turn or a worker"
	}
	return "Waiting for a worker"
}
