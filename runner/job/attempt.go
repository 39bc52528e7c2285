package job

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strconv"

	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/internal/redact"
	"github.com/belfry-cron/belfry/runner/action"
)

const (
	maxMessage      = 500
	codeInterrupted = "interrupted"
)

var errCancelled = errors.New("cancelled on request")

// attempt is a job in the hands of a worker.
type attempt struct {
	ticket
	typeID  int64
	def     *Type
	payload []byte
	// createdAt tells the job from one with the same id in another installation.
	createdAt int64
	cancel    context.CancelCauseFunc
	output    action.Output
	verdict   verdict
}

// do runs the action and works out the verdict.
func (a *attempt) do(ctx context.Context, n *node.Node) {
	outcome := action.Run(ctx, a.def.Action, action.Input{
		Task: a.def.Name, JobID: a.id, Attempt: int(a.attempt), Payload: a.payload, Output: &a.output,
		IdempotencyKey: "job-" + a.def.Name + "-" + strconv.FormatInt(a.id, 10) + "-" + strconv.FormatInt(a.createdAt, 36),
	}, a.def.Timeout)
	v := verdict{Outcome: outcome, endedAt: n.DB.Now()}
	if a.output.Written() > 0 {
		v.output = []byte(n.Secrets.Scrub(redact.Text(a.output.Bytes())))
	}
	if len(v.Result) > 0 {
		if v.Result = []byte(n.Secrets.Scrub(redact.Text(v.Result))); len(v.Result) > maxPayload || !json.Valid(v.Result) {
			v.Result = nil
		}
	}
	if v.Status != action.OK {
		v.Code, v.Message = n.Secrets.Summary(v.Code, 64), n.Secrets.Summary(cmp.Or(v.Message, v.Reason), maxMessage)
	}
	if v.Status == action.Failed {
		switch stopped := context.Cause(ctx); {
		case errors.Is(stopped, errShutdown):
			v.void = true
		case errors.Is(stopped, node.ErrEvicted):
			v.Code = codeInterrupted
		default:
			v.delay = max(a.def.delayAfter(a.attempt), v.RetryAfter)
			n.Log.Warn("job attempt failed", "type", a.def.Name, "job_id", a.id, "attempt", a.attempt, "code", v.Code, "message", v.Message)
		}
	}
	a.verdict = v
}
