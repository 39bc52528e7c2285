package job

import (
	"context"
	"errors"
	"strconv"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/admission"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/internal/redact"
	"github.com/belfry-cron/belfry/runner/action"
)

var errCancelled = errors.New("cancelled on request")

// attemptID names one attempt at a job. Its result counts only while a claim has this id.
type attemptID struct{ id, attempt int64 }

// attempt is a job that a worker has started.
type attempt struct {
	attemptID
	typeID int64
	fence  int64
	def    *Type
	// row has the type's MaxAttempts if the job has none.
	row    db.JobInput
	cancel context.CancelCauseFunc
	output action.Output
	result attemptResult
	// call is set for a type with a service, and report is what the attempt says about that.
	call   *admission.Call
	report admission.Report
}

// run does the action and sets a.result.
func (a *attempt) run(ctx context.Context, n *node.Node) {
	outcome := action.Run(ctx, a.def.Action, a.input(), a.def.Timeout)
	if a.call != nil && (outcome.Status != action.Failed || ctx.Err() == nil) {
		outcome, a.report = a.call.Judge(outcome)
		a.report.Error = n.Secrets.Summary(a.report.Error, maxMessage)
	}
	now := n.DB.Now()
	r := attemptResult{Outcome: maskOutcome(a.failIfUnfit(outcome, now), n.Secrets), endedAt: now}
	if a.output.Written() > 0 {
		r.output = []byte(n.Secrets.Scrub(redact.Text(a.output.Bytes())))
	}
	switch stopped := context.Cause(ctx); {
	case r.Status == action.Later:
		r.nextDue = a.nextDue(r.Outcome, now)
	case r.Status != action.Failed:
	case r.NotStarted || a.report.Free || errors.Is(stopped, errShutdown):
		r.undone = true
	case errors.Is(stopped, node.ErrCutOff):
		r.undone = true
		n.Log.Warn("job stopped, and will run again", "type", a.def.Name, "job_id", a.id, "reason", stopped)
	case errors.Is(stopped, node.ErrEvicted):
		r.Code = codeInterrupted
	default:
		r.nextDue = a.nextDue(r.Outcome, now)
		r.failingAfter = a.def.FailingAfter
		n.Log.Warn("job attempt failed",
			"type", a.def.Name, "job_id", a.id, "attempt", a.attempt, "code", r.Code, "message", r.Message)
	}
	a.result = r
}

func (a *attempt) input() action.Input {
	in := action.Input{
		Task:        a.def.Name,
		JobID:       a.id,
		Attempt:     int(a.attempt),
		MaxAttempts: int(a.row.MaxAttempts),
		Fence:       a.fence,
		Payload:     a.row.Payload,
		Output:      &a.output,
		// The time tells the job from one with the same id in another installation.
		IdempotencyKey: "job-" + a.row.KeyName + "-" + strconv.FormatInt(a.id, 10) + "-" + strconv.FormatInt(a.row.CreatedAt, 36),
	}
	if a.row.RetriedAt != 0 {
		in.Retried = &action.Retry{At: timeOf(a.row.RetriedAt), FirstAttempt: int(a.row.RetriedAttempt)}
	}
	return in
}

// insertAttempt adds an attempt to the job's history, unless it ended ok and
// printed nothing. It replaces the one with the same number that was put off.
func (t *typeTx) insertAttempt(claimed claimedJob, nodeName string, r attemptResult) {
	if r.undone || r.Status == action.OK && len(r.output) == 0 && !claimed.wasPutOff() {
		return
	}
	t.attempts = append(t.attempts, db.BelfryJobAttempt{
		JobID: claimed.id, Number: claimed.attempt, NodeName: nodeName,
		DueAt: timeOf(dueOf(claimed.sortKey)), StartedAt: timeOf(claimed.startedAt), EndedAt: r.endedAt,
		Status: string(r.Status), Code: r.Code, Message: r.Message, Output: r.output,
	})
}
