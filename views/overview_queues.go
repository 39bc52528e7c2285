package views

import (
	"fmt"
	"slices"
	"time"

	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/job"
)

// failingQueues leaves out a queue whose failed work a person has cleared away.
func (f Frame) failingQueues(p HomePage) (found []concern) {
	for _, t := range p.Types {
		if t.FailingSince != nil && t.Pending+t.Processing+t.Failed > 0 {
			found = append(found, concern{note: f.failingNote(*t.FailingSince), shape: glyphJobs, trouble: trouble{
				id: "failing-type-" + t.Type, tone: Bad, because: t.LastError,
				what:   fmt.Sprintf("%s of %s failed in a row", count(t.FailureStreak, "job"), t.Type),
				remedy: link{"See the jobs", JobsPath(job.Filter{Type: t.Type}, 0)},
			}})
		}
	}
	for _, s := range p.Streaks {
		isParked := func(g failure.Group) bool { return g.Queue == s.Queue && g.State != failure.Dismissed }
		if s.FailingSince != nil && slices.ContainsFunc(p.Parked, isParked) {
			found = append(found, concern{note: f.failingNote(*s.FailingSince), shape: glyphParked, trouble: trouble{
				id: "failing-queue-" + s.Queue, tone: Bad, because: s.LastError,
				what:   fmt.Sprintf("%s of %s failed in a row", count(s.Failures, "item"), s.Queue),
				remedy: link{"See the items", ParkedPath(failure.Filter{Queue: s.Queue}, 0)},
			}})
		}
	}
	return found
}

func (f Frame) failingNote(since time.Time) string {
	return "None has succeeded since the bell rang " + relative(since, f.Now) + "."
}

// roughly drops the seconds of a wait that has minutes.
func roughly(wait time.Duration) time.Duration {
	if wait < time.Minute {
		return wait.Truncate(time.Second)
	}
	return wait.Truncate(time.Minute)
}
