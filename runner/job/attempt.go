package job

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/internal/redact"
	"github.com/belfry-cron/belfry/runner/action"
)

const (
	maxCode         = 64
	maxMessage      = 500
	codeInterrupted = "interrupted"
)

var errCancelled = errors.New("cancelled on request")

// attemptID names one attempt at a job. Its result counts only while a claim has this id.
type attemptID struct{ id, attempt int64 }

// attempt is a job that a worker has started.
type attempt struct {
	attemptID
	typeID  int64
	def     *Type
	payload []byte
	// createdAt tells the job from one with the same id in another installation.
	createdAt int64
	cancel    context.CancelCauseFunc
	output    action.Output
	result    attemptResult
}

// attemptResult is what came of an attempt, with its texts already fit to store.
type attemptResult struct {
	action.Outcome
	output  []byte
	endedAt time.Time
	// delay is the wait before the next attempt, if there is to be one.
	delay time.Duration
	// undone makes the job pending as if the attempt had never started.
	undone bool
}

// run does the action and sets a.result.
func (a *attempt) run(ctx context.Context, n *node.Node) {
	outcome := action.Run(ctx, a.def.Action, a.input(), a.def.Timeout)
	r := attemptResult{Outcome: maskOutcome(outcome, n), endedAt: n.DB.Now()}
	if a.output.Written() > 0 {
		r.output = []byte(n.Secrets.Scrub(redact.Text(a.output.Bytes())))
	}
	if r.Status == action.Failed {
		switch stopped := context.Cause(ctx); {
		case errors.Is(stopped, errShutdown):
			r.undone = true
		case errors.Is(stopped, node.ErrEvicted):
			r.Code = codeInterrupted
		default:
			r.delay = max(a.def.delayAfter(a.attempt), r.RetryAfter)
			n.Log.Warn("job attempt failed",
				"type", a.def.Name, "job_id", a.id, "attempt", a.attempt, "code", r.Code, "message", r.Message)
		}
	}
	a.result = r
}

func (a *attempt) input() action.Input {
	return action.Input{
		Task:           a.def.Name,
		JobID:          a.id,
		Attempt:        int(a.attempt),
		Payload:        a.payload,
		Output:         &a.output,
		IdempotencyKey: "job-" + a.def.Name + "-" + strconv.FormatInt(a.id, 10) + "-" + strconv.FormatInt(a.createdAt, 36),
	}
}

// maskOutcome takes secrets out of an outcome's texts and bounds their length.
func maskOutcome(o action.Outcome, n *node.Node) action.Outcome {
	if len(o.Result) > 0 {
		o.Result = []byte(n.Secrets.Scrub(redact.Text(o.Result)))
		if len(o.Result) > maxPayload || !json.Valid(o.Result) {
			o.Result = nil
		}
	}
	if o.Status != action.OK {
		o.Code = n.Secrets.Summary(o.Code, maxCode)
		o.Message = n.Secrets.Summary(cmp.Or(o.Message, o.Reason), maxMessage)
	}
	return o
}

// saveAttempt adds an attempt to the job's history, unless it ended ok and printed nothing.
func (t *typeTx) saveAttempt(ctx context.Context, claimed claimedJob, nodeName string, r attemptResult) error {
	if r.undone || r.Status == action.OK && len(r.output) == 0 {
		return nil
	}
	return t.SaveJobAttempt(ctx, db.SaveJobAttemptParams{
		JobID: claimed.id, Number: claimed.attempt, NodeName: nodeName,
		DueAt: timeOf(dueOf(claimed.sortKey)), StartedAt: timeOf(claimed.startedAt), EndedAt: r.endedAt,
		Status: string(r.Status), Code: r.Code, Message: r.Message, Output: append([]byte{}, r.output...),
	})
}
