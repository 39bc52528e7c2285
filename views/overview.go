package views

import (
	"slices"
	"time"

	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/lock"
	"github.com/belfry-cron/belfry/runner/pool"
	"github.com/belfry-cron/belfry/runner/service"
	"github.com/belfry-cron/belfry/runner/task"
)

// HomeRows is how many runs, jobs or due times the overview lists.
const HomeRows = 5

// HomePage is the argument of [Home].
type HomePage struct {
	TasksPage
	Requests   []task.WaitingRequest
	Backfills  []task.BackfillState
	Types      []job.Stats
	Causes     []job.Cause
	Streaks    []failure.Streak
	Locks      []lock.Row
	Nodes      []node.Member
	Services   []service.Status
	Pools      []pool.Report
	Running    []task.Run // more than HomeRows means that some are left out
	Processing []job.Job  // up to HomeRows
	Hours      []task.Hour
	FullDisk   string // the database's file, if its disk is full
}

func (p HomePage) jobs(s job.Status) (n int) {
	for _, t := range p.Types {
		n += t.In(s)
	}
	return n
}

func (p HomePage) busy() bool {
	return len(p.Running) > 0 || len(p.Processing) > 0 || anyBackfillRunning(p.Backfills)
}

// plan is something that a schedule will start, or expects.
type plan struct {
	Schedule
	at   time.Time
	note string
}

// plans has the next time of each schedule that is in force, soonest first.
func (p HomePage) plans() (found []plan) {
	for _, s := range p.Schedules {
		switch {
		case !s.inForce() || s.NextAt == nil:
		case s.RetryAt != nil && s.RetryAt.Before(*s.NextAt):
			found = append(found, plan{s, *s.RetryAt, "Another try after a failed run"})
		default:
			found = append(found, plan{s, *s.NextAt, s.words()})
		}
	}
	slices.SortStableFunc(found, func(a, b plan) int { return a.at.Compare(b.at) })
	return found
}
