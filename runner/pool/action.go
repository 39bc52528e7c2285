package pool

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/belfry-cron/belfry/internal/judge"
	"github.com/belfry-cron/belfry/internal/process"
	"github.com/belfry-cron/belfry/runner/action"
)

// Do gives the input to an idle worker, and waits for one if there is none.
// When ctx ends first, that worker's process group gets TERM, and KILL five seconds later.
func (p *Pool) Do(ctx context.Context, in action.Input) action.Outcome {
	return Checked{Pool: p}.DoWithin(ctx, in, action.NoTimeout)
}

// DoWithin implements [action.SelfTimed]. The timeout starts when a worker has the call.
func (p *Pool) DoWithin(ctx context.Context, in action.Input, timeout time.Duration) action.Outcome {
	return Checked{Pool: p}.DoWithin(ctx, in, timeout)
}

// Capacity implements [action.Limited].
func (p *Pool) Capacity() action.Capacity { return p }

// Checked is a pool as an action whose successes must meet conditions.
type Checked struct {
	Pool *Pool
	// A success is an error if any part of OKIf does not match, or any part of ErrorIf does.
	OKIf, ErrorIf *action.Condition
}

// Unwrap returns the pool.
func (c Checked) Unwrap() action.Action { return c.Pool }

// Capacity implements [action.Limited].
func (c Checked) Capacity() action.Capacity { return c.Pool }

// String names the pool.
func (c Checked) String() string { return c.Pool.String() }

// Do is [Pool.Do] with the conditions.
func (c Checked) Do(ctx context.Context, in action.Input) action.Outcome {
	return c.DoWithin(ctx, in, action.NoTimeout)
}

// DoWithin is [Pool.DoWithin] with the conditions.
func (c Checked) DoWithin(ctx context.Context, in action.Input, timeout time.Duration) action.Outcome {
	if in.Output == nil {
		in.Output = io.Discard
	}
	for {
		out, again := c.try(ctx, in, timeout)
		if !again {
			return out
		}
	}
}

// try calls one worker. again is set if that one had started well, and ended without reading this call.
func (c Checked) try(ctx context.Context, in action.Input, timeout time.Duration) (out action.Outcome, again bool) {
	j, err := judge.New(in.Output, (*judge.Condition)(c.OKIf), (*judge.Condition)(c.ErrorIf))
	if err != nil {
		return action.Outcome{Status: action.Failed, Code: action.CodeError, Message: err.Error()}, false
	}
	call := newCall(j)
	line, err := encodeCall(call.id, in)
	if err != nil {
		return action.Outcome{Status: action.Failed, Code: action.CodeError, Message: "encode the payload: " + err.Error()}, false
	}
	w, err := c.Pool.acquire(ctx, Work{Task: in.Task, RunID: in.RunID, JobID: in.JobID, ItemID: in.ItemID})
	if err != nil {
		return c.Pool.downOutcome(err), false
	}
	// The wait for a worker may have been long.
	process.Confirm(ctx)
	if err := w.process.MoveUnder(process.LeaseOf(ctx)); err != nil {
		return c.Pool.discard(ctx, w, err)
	}
	e := call.send(ctx, w, line, timeout)
	c.Pool.release(w, call.isAnswered(), call.fault != "" || call.answer.own.IsTrue("retire"))

	if !e.unread || e.timedOutAfter > 0 || ctx.Err() != nil {
		return call.outcome(e, w), false
	}
	if w.exit.startErr != nil {
		return c.Pool.downOutcome(w.exit.startErr), false
	}
	return action.Outcome{}, true
}

// discard ends a worker that the watchdog may have stopped, or cannot watch. Only after the former is another worth trying.
func (p *Pool) discard(ctx context.Context, w *worker, why error) (out action.Outcome, again bool) {
	w.kill()
	<-w.exited
	process.Confirm(ctx)
	return p.downOutcome(why), errors.Is(why, process.ErrLapsed) && ctx.Err() == nil
}

func (p *Pool) downOutcome(err error) action.Outcome {
	message := fmt.Sprintf("pool %s is down: %v", p.options.Name, err)
	return action.Outcome{Status: action.Failed, Code: CodeDown, Message: message, NotStarted: true}
}
