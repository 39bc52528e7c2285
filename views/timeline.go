package views

import (
	"fmt"
	"time"

	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/job"
)

// A stage is an attempt with the wait that led up to it. From since to DueAt the
// job was not due, from there to StartedAt it waited for a worker, and then it
// worked. A stage with no Number is a wait that has not led to an attempt.
type stage struct {
	job.Attempt
	since  time.Time
	status status
}

func (s stage) delayed() time.Duration { return s.DueAt.Sub(s.since) }
func (s stage) queued() time.Duration  { return s.StartedAt.Sub(s.DueAt) }
func (s stage) worked() time.Duration  { return s.EndedAt.Sub(s.StartedAt) }

// timeline is a job's life so far, with no gap and no overlap.
type timeline []stage

func newTimeline(j job.Job, attempts []job.Attempt, now time.Time) timeline {
	var line timeline
	reached := j.CreatedAt
	succeeded := false
	add := func(a job.Attempt, s status) {
		// Clocks of different nodes, and a due time in the past, must not make time run backwards.
		a.StartedAt = latest(a.StartedAt, reached)
		a.EndedAt = latest(a.EndedAt, a.StartedAt)
		if a.DueAt = latest(a.DueAt, reached); a.DueAt.After(a.StartedAt) {
			a.DueAt = a.StartedAt
		}
		line = append(line, stage{Attempt: a, since: reached, status: s})
		reached = a.EndedAt
	}
	for _, a := range attempts {
		add(a, attemptStatus(a))
		succeeded = a.Status == action.OK || a.Status == action.Skipped
	}

	end := now
	if j.EndedAt != nil {
		end = *j.EndedAt
	}
	switch {
	case j.StartedAt != nil && (j.Status == job.Processing || j.Status == job.Completed && !succeeded):
		// An attempt has no record while it runs, or if it succeeded with no output.
		add(job.Attempt{Number: j.Attempts, Node: j.Node, DueAt: j.ScheduledAt, StartedAt: *j.StartedAt, EndedAt: end}, jobStatus(j))
	case j.Status == job.Pending, len(line) == 0, j.Status == job.Cancelled && end.After(reached):
		add(job.Attempt{DueAt: j.ScheduledAt, StartedAt: end, EndedAt: end}, jobStatus(j))
	}
	return line
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func attemptStatus(a job.Attempt) status {
	switch {
	case a.Status == action.OK:
		return jobStatuses[job.Completed]
	case a.Status == action.Skipped:
		return statusSkipped
	case a.Status == action.Later:
		return statusPutOff
	case a.Code == action.CodeCancelled:
		return statusCancelled
	}
	return statusFailed
}

func (t timeline) total(part func(stage) time.Duration) string {
	var sum time.Duration
	for _, s := range t {
		sum += part(s)
	}
	if sum == 0 {
		return "0 s"
	}
	return span(sum)
}

// A segment is a part of a bar, placed in percent of the whole timeline.
type segment struct {
	kind, title, x, width string
}

// minSegment keeps a millisecond of work visible after an hour's wait.
const minSegment = 1.0

func (t timeline) segments(s stage) []segment {
	start := t[0].since
	whole := float64(max(t[len(t)-1].EndedAt.Sub(start), 1))
	var segments []segment
	add := func(kind, label string, from time.Time, length time.Duration) {
		width := max(100*float64(length)/whole, minSegment)
		x := min(100*float64(from.Sub(start))/whole, 100-width)
		segments = append(segments, segment{kind, label + ": " + span(length), fmt.Sprintf("%.2f%%", x), fmt.Sprintf("%.2f%%", width)})
	}
	if s.delayed() > 0 {
		add("delayed", "Not yet due", s.since, s.delayed())
	}
	if s.queued() > 0 {
		add("queued", "Waiting for a worker", s.DueAt, s.queued())
	}
	if s.Number > 0 {
		add("worked", "Working", s.StartedAt, s.worked())
	}
	return segments
}

func (s stage) title() string {
	if s.Number == 0 {
		return "Waiting"
	}
	return "Attempt " + number(s.Number)
}

func (s stage) durations() string {
	words := "waited " + span(s.delayed()+s.queued())
	if s.Number > 0 {
		words += ", worked " + span(s.worked())
	}
	if s.Node != "" {
		words += " on " + s.Node
	}
	return words
}

// lastOutput is the index of the newest stage that printed something, or -1.
func (t timeline) lastOutput() int {
	i := len(t) - 1
	for i >= 0 && t[i].Output == "" {
		i--
	}
	return i
}
