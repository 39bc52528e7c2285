// Package action holds what a task or a job does: a shell command, an HTTP
// call, SQL or a Go function. All four take one [Input] and end in one
// [Outcome].
package action

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"runtime/debug"
	"time"

	"github.com/belfry-cron/belfry/internal/process"
	"github.com/belfry-cron/belfry/internal/worktime"
	"github.com/belfry-cron/belfry/runner/source"
)

// Action is one piece of work. Do may be called from several goroutines at
// once, and returns soon after ctx ends.
//
// An action that is also an [io.Closer] is closed once: when no task or job
// type has it any more, or the runner closes, and after the runs and jobs that
// use it have ended. To be closed it must be comparable, as a pointer is. An
// action that wraps a shared one names it with a method Unwrap() Action.
type Action interface {
	Do(ctx context.Context, in Input) Outcome
}

// Input tells an action what it is working on. Fields that do not apply, such
// as JobID in a task, are zero.
type Input struct {
	Task    string // the task's name, or the job's type
	RunID   int64
	JobID   int64
	Date    string // the business date, YYYY-MM-DD
	ItemID  string
	Attempt int // counted from 1
	Params  map[string]string
	Payload json.RawMessage // the job's payload, or the item's row

	// Exact has those columns of the item's row that [SQL] binds in place of their JSON. See [source.Row].
	Exact source.Values

	// IdempotencyKey is the same on each attempt until one succeeds.
	IdempotencyKey string

	// Fence grows with each run under one lock, and with each start of a job or of the next one with its order key
	// or unique key. An application that stores the highest it has seen can refuse a writer that was taken over.
	Fence int64

	// MaxAttempts is a job's last attempt.
	MaxAttempts int
	// Retried is set once a person has retried a job that had failed or was cancelled.
	Retried *Retry

	// Output takes whatever the action prints. Under [Run] it is never nil.
	Output io.Writer
}

// Retry is the latest time that a person retried a job.
type Retry struct {
	At time.Time `json:"at"`
	// FirstAttempt is the number of the first attempt after it.
	FirstAttempt int `json:"first_attempt"`
}

func (in Input) output() io.Writer {
	if in.Output == nil {
		return io.Discard
	}
	return in.Output
}

// Status is how an action ended.
type Status string

// The ways in which an action can end.
const (
	OK      Status = "ok"
	Skipped Status = "skipped"
	Failed  Status = "error"
	// Later puts a job or an item off, with no error and no attempt used. A task's run is skipped.
	Later Status = "later"
)

// Codes of failures that any kind of action can have.
const (
	CodeTimeout   = "timeout"
	CodeCancelled = "cancelled"
	CodePanic     = "panic"
	CodeError     = "error"   // a failure that gave no code of its own
	CodeGaveUp    = "gave_up" // the action has answered Later for too long
)

// Outcome is what came of an action.
type Outcome struct {
	Status    Status
	Permanent bool   // trying again will not help
	Code      string // names the kind of failure, such as exit_3; one line of at most 64 characters
	Message   string // as the action gave it: of any length, and not yet masked
	Reason    string // why it was skipped; one line of at most 64 characters
	Result    json.RawMessage
	// ReplacedCode is that of the exit code or the HTTP status, if the result gave Code instead.
	ReplacedCode string
	Warning      string // of an item: trouble that does not change its status, and shows on its run

	More       bool          // work is left, and the action asks to be repeated
	RetryAfter time.Duration // the least delay before the next attempt

	// RetryIn is the delay before the next attempt, in place of the back-off.
	RetryIn *time.Duration
	// UsesAttempt makes a job's Later count as an attempt. The job is then never given up for its age.
	UsesAttempt bool
	// NextPayload replaces a job's payload for its later attempts.
	NextPayload json.RawMessage
	// MaxAttempts, if positive, replaces the job's.
	MaxAttempts int
	// NotStarted marks a failure before any work began, which costs a job or an item no attempt.
	NotStarted bool
}

func failure(code, message string) Outcome {
	return Outcome{Status: Failed, Code: code, Message: message}
}

// NoTimeout lets an action run for as long as it likes.
const NoTimeout time.Duration = -1

// Run does the action on the calling goroutine, and ends its context after
// timeout if that is positive. An action that then fails has [CodeTimeout], or
// [CodeCancelled] when ctx ended first; one that still succeeds has done its
// work and is ok. A panic has [CodePanic] and leaves its stack in the output.
// Time spent waiting for a source's connection does not count toward timeout.
func Run(ctx context.Context, a Action, in Input, timeout time.Duration) (out Outcome) {
	process.Confirm(ctx)
	if ctx.Err() != nil {
		out = cancelled(ctx)
		out.NotStarted = errors.Is(ctx.Err(), context.DeadlineExceeded)
		return out
	}
	in.Output = in.output()
	bounded := ctx
	timed, timesItself := a.(SelfTimed)
	if timeout > 0 && !timesItself {
		var cancel context.CancelFunc
		bounded, cancel = worktime.WithTimeoutCause(ctx, timeout, errTimedOut)
		defer cancel()
	}
	defer func() {
		if p := recover(); p != nil {
			out = failure(CodePanic, fmt.Sprintf("panic: %v", p))
			_, _ = fmt.Fprintf(in.Output, "%s\n\n%s", out.Message, debug.Stack())
		}
	}()

	if timesItself {
		out = timed.DoWithin(ctx, in, timeout)
	} else {
		out = a.Do(bounded, in)
	}
	if out.Status == OK || out.Status == Skipped || out.Status == Later {
		return out
	}
	// The failure may be the watchdog's doing, while this process was frozen.
	process.Confirm(ctx)
	switch {
	case out.NotStarted && errors.Is(ctx.Err(), context.DeadlineExceeded):
		// A run that times out while a worker boots costs its item no attempt.
		return out
	case ctx.Err() != nil && (timeout <= 0 || !errors.Is(context.Cause(bounded), errTimedOut)):
		return cancelled(ctx)
	case bounded.Err() != nil:
		return failure(CodeTimeout, "timed out after "+timeout.String())
	case out.Status != Failed:
		return failure(CodeError, fmt.Sprintf("the action ended with the unknown status %q", out.Status))
	}
	return out
}

var errTimedOut = errors.New("timed out")

func cancelled(ctx context.Context) Outcome {
	if cause := context.Cause(ctx); cause != context.Canceled { //nolint:errorlint // a wrapped one has more to say
		return failure(CodeCancelled, cause.Error())
	}
	return failure(CodeCancelled, "cancelled")
}
