package admission

import (
	"context"
	"math"
	"time"

	"github.com/belfry-cron/belfry/db"
)

// Kind is what a piece of work is.
type Kind string

// The kinds, as belfry_service_failures stores them.
const (
	Job  Kind = "job"
	Item Kind = "item"
	Run  Kind = "run"
)

// Work is what wants to call a service.
type Work struct {
	Kind Kind
	// Owner is the job type or the task. ID is that of the job, the run, or the item's record.
	Owner string
	ID    int64
	// Retry is set for all but a first attempt.
	Retry bool
	// Last is set for work that has no further attempt.
	Last bool
	// ByHand is set when a person asks, which is always a probe.
	ByHand bool
	// HasProbe is set if TakeProbe was called for it when its run started.
	HasProbe bool
	// TriedAt is when it last failed in this outage, or 0.
	TriedAt int64
}

func (w Work) side() Side {
	if w.Kind == Job {
		return Jobs
	}
	return Runs
}

// ProbeRank is lowest for the work that should be the probe: untried work, then
// that least recently tried, and last what has one attempt left.
func (w Work) ProbeRank() int64 {
	switch {
	case w.Last:
		return math.MaxInt64
	case w.Retry:
		return max(w.TriedAt, 1)
	}
	return w.TriedAt
}

// IsProbeDue reports whether the service is down and it is this work's turn to find out whether it still is.
func (s *Service) IsProbeDue(work Work) bool {
	switch {
	case !s.IsDown() || s.Paused || s.HeldUntil > s.now:
		return false
	case work.ByHand || work.HasProbe:
		return true
	case work.Last:
		// If other work could be the probe, it would have been by now.
		return s.now >= s.NextProbe+s.Probe
	case work.Kind != Job && work.ProbeRank() < s.ProbeTriedAt:
		// A trigger cannot wait for the moment of the next probe, as jobs do, so it takes that probe early.
		return s.now >= s.NextProbe-s.Probe
	}
	return s.now >= s.NextProbe
}

// MayProbe is IsProbeDue if the rate and the concurrency allow a call.
func (s *Service) MayProbe(work Work) bool { return s.IsProbeDue(work) && s.roomInLimits() > 0 }

// ProbeWait is the time until the next probe.
func (s *Service) ProbeWait() time.Duration { return s.until(s.NextProbe) }

// TakeProbe gives the probe that is due to this work.
func (s *Locked) TakeProbe(work Work) {
	if work.ByHand {
		s.NextProbe = max(s.NextProbe, s.now+s.Probe)
		return
	}
	s.NextProbe = max(s.NextProbe, s.now) + s.Probe
	s.ProbeTriedAt = work.ProbeRank()
}

// ReturnProbe makes a probe due again that was taken for a run with nothing to do.
func (s *Locked) ReturnProbe() { s.NextProbe = min(s.NextProbe, s.now) }

// Failure is a piece of work's latest failure with a code of down_on.
type Failure = db.ListServiceFailuresRow

// FailuresOf returns by id the failures of a job type or a task that no recovery has followed.
func FailuresOf(ctx context.Context, q *db.Queries, kind Kind, owner string) (map[int64]Failure, error) {
	rows, err := q.ListServiceFailures(ctx, db.ListServiceFailuresParams{Kind: string(kind), Owner: owner})
	failures := make(map[int64]Failure, len(rows))
	for _, row := range rows {
		failures[row.ID] = row
	}
	return failures, err
}
