package views

import (
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/task"
)

// status is a state as a word, a shape and a colour, so that it can be read without colour.
type status struct {
	word  string
	shape glyph
	tone  Tone
}

var (
	statusRunning   = status{"Running", glyphSpinner, Busy}
	statusInDoubt   = status{"In doubt", glyphWarning, Warning}
	statusOK        = status{"OK", glyphOK, Good}
	statusPartly    = status{"Items failed", glyphWarning, Warning}
	statusFailed    = status{"Failed", glyphFailed, Bad}
	statusSkipped   = status{"Skipped", glyphSkipped, Neutral}
	statusCancelled = status{"Cancelled", glyphStopped, Neutral}
	statusPaused    = status{"Paused", glyphPaused, Neutral}
	statusFailing   = status{"Failing", glyphFailed, Bad}
	statusHasParked = status{"Items parked", glyphWarning, Warning}
	statusNeverRun  = status{"Not run yet", glyphEmpty, Neutral}
	statusLate      = status{"Late", glyphClock, Warning}
	statusMissed    = status{"Missed", glyphWarning, Bad}
	statusLive      = status{"Live", glyphSpinner, Busy}
	statusStale     = status{"No live holder", glyphWarning, Warning}
	statusExpired   = status{"Expired", glyphEmpty, Neutral}
)

func (t Tone) shape() glyph {
	switch t {
	case Good:
		return glyphOK
	case Warning:
		return glyphWarning
	case Bad:
		return glyphFailed
	default:
		return glyphInfo
	}
}

func runStatus(run task.Run) status {
	switch run.Status {
	case task.Running:
		return statusRunning
	case task.Failed:
		return statusFailed
	case task.Skipped:
		return statusSkipped
	case task.Cancelled:
		return statusCancelled
	}
	switch {
	case run.FailedItems > 0:
		return statusPartly
	case run.Unfinished:
		return statusUnfinished
	case run.Warning != "":
		return status{"Warning", glyphWarning, Warning}
	}
	return statusOK
}

func (f Frame) taskStatus(state task.State, parked int, timing *Schedule) status {
	last, ran := lastRun(state)
	switch {
	case ran && last.Status == task.Running:
		return statusRunning
	case state.Paused:
		return statusPaused
	case timing != nil && timing.missed(f.Now):
		return statusMissed
	case state.Failures > 0:
		return statusFailing
	case timing != nil && timing.late(f.Now):
		return statusLate
	case parked > 0:
		return statusHasParked
	case !ran:
		return statusNeverRun
	case last.Status == task.Skipped && state.LastOK != nil:
		return statusOK
	}
	return runStatus(last)
}

// lastRun looks past skips: while a task runs, its newest rows are the
// triggers that found it running.
func lastRun(state task.State) (task.Run, bool) {
	if len(state.Recent) == 0 {
		return task.Run{}, false
	}
	for _, run := range state.Recent {
		if run.Status != task.Skipped {
			return run, true
		}
	}
	return state.Recent[0], true
}

func triedStatus(item task.TriedItem) status {
	switch item.Status {
	case action.OK:
		return statusOK
	case action.Skipped:
		return statusSkipped
	case action.Later:
		return status{"Put off", glyphClock, Neutral}
	default:
		return statusFailed
	}
}

func parkedStatus(state failure.State) status {
	switch state {
	case failure.Waiting:
		return status{"Waiting", glyphClock, Warning}
	case failure.Exhausted:
		return status{"Exhausted", glyphFailed, Bad}
	case failure.Permanent:
		return status{"Permanent", glyphStopped, Bad}
	default:
		return status{"Dismissed", glyphSkipped, Neutral}
	}
}
