package job

import (
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	"github.com/belfry-cron/belfry/internal/redact"
	"github.com/belfry-cron/belfry/runner/action"
)

const (
	maxCode    = 64
	maxMessage = 500

	codeInterrupted    = "interrupted"
	codeBadNextPayload = "invalid_next_payload"
)

// attemptResult is what came of an attempt, with its texts already fit to store.
type attemptResult struct {
	action.Outcome
	output  []byte
	endedAt time.Time
	// nextDue is when the next attempt is due, if there is to be one. Zero keeps the job's place in the queue.
	nextDue time.Time
	// undone makes the job pending as if the attempt had never started.
	undone bool
	// failingAfter is the type's, and is set only for a failure of the job's own.
	failingAfter int
}

func (r attemptResult) succeeded() bool {
	return !r.undone && r.Status != action.Failed && r.Status != action.Later
}

func (r attemptResult) usesAttempt() bool {
	return !r.undone && (r.Status != action.Later || r.UsesAttempt)
}

// applyTo writes a result other than a success into its job's row.
func (r attemptResult) applyTo(job *jobRow, attempt int64) {
	if r.undone {
		return
	}
	if r.usesAttempt() {
		job.Attempts = attempt
	}
	if r.Status == action.Failed {
		job.Code = r.Code
		job.LastError = r.Message
	}
	if r.MaxAttempts > 0 {
		job.MaxAttempts = int64(r.MaxAttempts)
	}
	// A job that has been given up on gets no new time to wait.
	if !r.usesAttempt() || r.Code == action.CodeGaveUp {
		job.LaterSince = cmp.Or(job.LaterSince, r.endedAt.UnixMicro())
	} else {
		job.LaterSince = 0
	}
}

// failIfUnfit turns an outcome that the queue cannot follow into a failure that says why.
func (a *attempt) failIfUnfit(o action.Outcome, now time.Time) action.Outcome {
	if o.Status != action.Failed && o.Status != action.Later {
		return o
	}
	if len(o.NextPayload) > 0 {
		next, err := checkedPayload(o.NextPayload)
		o.NextPayload = next
		if err != nil {
			// Another attempt with the old payload could repeat work that is done.
			o.Permanent = true
			return asFailure(o, codeBadNextPayload, "next_"+err.Error())
		}
	}
	switch {
	case o.Status != action.Later:
	case o.UsesAttempt && a.attempt >= cmp.Or(int64(max(o.MaxAttempts, 0)), a.row.MaxAttempts):
		return asFailure(o, action.CodeGaveUp, "still not ready at its last attempt")
	case !o.UsesAttempt && a.row.LaterSince != 0 && now.Sub(timeOf(a.row.LaterSince)) >= a.def.GiveUpAfter:
		o.RetryIn = nil
		return asFailure(o, action.CodeGaveUp, fmt.Sprintf("still not ready after %s", a.def.GiveUpAfter))
	}
	return o
}

// asFailure keeps what the action said behind why.
func asFailure(o action.Outcome, code, why string) action.Outcome {
	if said := cmp.Or(o.Message, o.Reason); said != "" {
		why += ": " + said
	}
	o.Status = action.Failed
	o.Code = code
	o.Message = why
	return o
}

// nextDue is for an attempt that has failed or was put off.
func (a *attempt) nextDue(o action.Outcome, now time.Time) time.Time {
	switch {
	case o.RetryIn != nil:
		return now.Add(max(*o.RetryIn, o.RetryAfter, 0))
	case o.Status == action.Later:
		return now.Add(max(a.def.delayAfter(1), o.RetryAfter))
	}
	if delay := max(a.def.delayAfter(a.attempt), o.RetryAfter); delay > 0 {
		return now.Add(delay)
	}
	return time.Time{}
}

// maskOutcome takes secrets out of an outcome's texts and bounds their length.
func maskOutcome(o action.Outcome, secrets *redact.Secrets) action.Outcome {
	if len(o.Result) > 0 {
		o.Result = []byte(secrets.Scrub(redact.Text(o.Result)))
		if len(o.Result) > maxPayload || !json.Valid(o.Result) {
			o.Result = nil
		}
	}
	if o.Status != action.OK {
		o.Code = secrets.Summary(o.Code, maxCode)
		o.Message = secrets.Summary(cmp.Or(o.Message, o.Reason), maxMessage)
	}
	return o
}
