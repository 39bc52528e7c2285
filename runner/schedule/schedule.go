// Package schedule knows when tasks and job types are due, and fires each due
// time once across all nodes.
package schedule

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/belfry-cron/belfry/runner/task"
)

const (
	defaultMaxAttempts = 3
	maxPayload         = 1 << 20
)

// ErrNotFound says that there is no such schedule.
var ErrNotFound = errors.New("no such schedule")

// Kind is what a schedule starts.
type Kind string

// The kinds.
const (
	Task Kind = "task"
	Job  Kind = "job"
)

// CatchUp is what becomes of the due times that passed during downtime.
type CatchUp string

// The ways to catch up.
const (
	// Once fires one time for all of them, as the latest.
	Once CatchUp = "once"
	// None waits for the next due time.
	None CatchUp = "none"
	// Dates runs a task for each day on which it was due.
	Dates CatchUp = "dates"
)

// Schedule describes a schedule. Only Kind, Name and Spec are required.
type Schedule struct {
	Kind Kind
	// Name is that of the task or the job type.
	Name string
	Spec Spec
	// Location is the task's unless set, and for a job type the runner's.
	Location *time.Location
	// CatchUp is Once unless set, and Dates for a task with OncePerDate.
	CatchUp CatchUp

	// Expect says that something else starts the task at these times. Belfry only watches that it does.
	Expect bool
	// Grace is how late a task's run may be before it is missed: five minutes unless set.
	Grace time.Duration

	// Retries are the delays after which a failed run of a task is run again.
	Retries []time.Duration

	// Payload is given to each job.
	Payload json.RawMessage
	// MaxAttempts is that of each job: 3 unless set.
	MaxAttempts int
}

// Validate says why the schedule cannot be defined.
func (s Schedule) Validate() error {
	var fault string
	switch {
	case s.Kind != Task && s.Kind != Job:
		fault = fmt.Sprintf("its kind is %s or %s, not %q", Task, Job, s.Kind)
	case s.Spec.text == "":
		fault = "it needs a Spec from Parse"
	case !slices.Contains([]CatchUp{"", Once, None, Dates}, s.CatchUp):
		fault = fmt.Sprintf("catch_up is %s, %s or %s, not %q", Once, None, Dates, s.CatchUp)
	case s.Kind == Job && (s.Expect || s.Grace != 0 || s.CatchUp == Dates):
		fault = "expect, grace and catch_up: dates are for tasks"
	case s.Expect && (s.CatchUp != "" || len(s.Retries) > 0):
		fault = "catch_up and retries need schedule, not expect"
	case s.Kind == Job && len(s.Retries) > 0:
		fault = "retries are for tasks; a job has max_attempts and backoff"
	case s.Kind == Task && (len(s.Payload) > 0 || s.MaxAttempts != 0):
		fault = "payload and max_attempts are for job types; a task has params and retries"
	case s.MaxAttempts < 0 || s.Grace < 0 || slices.ContainsFunc(s.Retries, func(d time.Duration) bool { return d < 0 }):
		fault = "max_attempts, grace and retries cannot be negative"
	case len(s.Payload) > maxPayload:
		fault = "the payload is over the limit of 1 MiB"
	case len(s.Payload) > 0 && !json.Valid(s.Payload):
		fault = "the payload is not JSON"
	default:
		return nil
	}
	return fmt.Errorf("the schedule of %s: %s", s.Name, fault)
}

// State is how a schedule stands. Its Spec and Location are those in force,
// which a node with a newer file may have set.
type State struct {
	Schedule
	Enabled bool
	// LastAt is when it last fired. NextAt is nil while it is disabled, and in
	// the past while it waits for a lock. With Expect it is when a run is next
	// expected. RetryAt is when a failed run is run again.
	LastAt, NextAt, RetryAt *time.Time
	LastRunID, LastJobID    int64
	// Missed counts the due times that were passed over at the last firing.
	Missed int
	// OverdueSince is the first time that has passed without a run of the task.
	OverdueSince *time.Time
	// Blocker is the step of its chain that holds up an overdue task, or nil.
	Blocker *task.Blocker
}

// expectation is the stored kind of a schedule with Expect, so that it shares no state with a real one.
const expectation Kind = "expect"

// key tells schedules apart: a task and a job type may share a name.
type key struct {
	kind Kind
	name string
}

func (s Schedule) key() key {
	if s.Expect {
		return key{expectation, s.Name}
	}
	return key{s.Kind, s.Name}
}
