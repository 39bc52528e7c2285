package task

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/internal/redact"
	"github.com/belfry-cron/belfry/internal/usage"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/lock"
)

const (
	// maxResult keeps lists of runs light. The caller still gets a larger result.
	maxResult = 64 << 10
	// outageLimit is how long a run keeps its lock and its caller while it tries to record its end.
	outageLimit = time.Minute
)

// Codes of runs that Belfry ended.
const (
	codeInterrupted = "interrupted"
	codeLockLost    = "lock_lost"
	codeShutdown    = "shutdown"
)

// Later is the reason of a run that is skipped because its action answered [action.Later] and gave no other.
const Later = "later"

// activeRun is a run between its start and its end.
type activeRun struct {
	plan
	set    *Set
	cancel context.CancelCauseFunc
	log    *slog.Logger
	output action.Output
	// savedOutput is how much of the output the database has.
	savedOutput int64
	service     serviceUse

	mu  sync.Mutex
	run Run
}

// runToEnd runs the action, and records the run's end.
func (a *activeRun) runToEnd(work context.Context) Run {
	run := a.run
	a.log.Info("run started", "trigger", run.Trigger, "date", run.Date)

	var act action.Action = repeater{a}
	if a.task.Items != nil {
		act = &itemLoop{activeRun: a}
	}
	if a.task.Service != "" {
		act = withProbe{a, act}
	}
	stopWatching := a.watch(work, run.ID)
	var meter usage.Meter
	outcome := action.Run(usage.With(work, &meter), act, action.Input{
		Task: run.Task, RunID: run.ID, Date: run.Date, Attempt: a.attempt(), Params: run.Params, Output: &a.output,
		Fence: run.ID, // see fenceGate
	}, a.task.Timeout)
	stopWatching()
	a.run.CPUSeconds, a.run.MaxRSSBytes = meter.Total()
	a.setOutcome(outcome, context.Cause(work))

	run = a.saveEnd(context.WithoutCancel(work))
	level := slog.LevelInfo
	if run.Status == Failed {
		level = slog.LevelError
	}
	seconds := run.EndedAt.Sub(run.StartedAt).Seconds()
	a.log.Log(work, level, "run ended", "status", run.Status, "code", run.Code, "message", run.Message, "seconds", seconds)
	return run
}

// setOutcome puts an outcome into the run. stopped is why the work was stopped, if it was.
func (a *activeRun) setOutcome(outcome action.Outcome, stopped error) {
	secrets := a.set.node.Secrets
	run := &a.run
	run.EndedAt = new(a.set.node.DB.Now())
	if outcome.Status == action.Later {
		outcome.Status = action.Skipped
		outcome.Reason = cmp.Or(outcome.Reason, Later)
	}
	if outcome.Status == action.Failed && outcome.RetryIn != nil {
		run.RetryAt = new(run.EndedAt.Add(*outcome.RetryIn))
	}
	run.Status = Status(outcome.Status)
	run.Code = secrets.Summary(outcome.Code, 64)
	run.Reason = secrets.Summary(outcome.Reason, 255)
	run.Unfinished = outcome.Status == action.OK && outcome.More && a.task.IsDated()
	if outcome.Status == action.Skipped && a.service.staysDue.Load() {
		run.Unfinished = a.task.IsDated()
	}
	run.Message = secrets.Summary(outcome.Message, maxMessage)
	if result := []byte(secrets.Scrub(redact.Text(outcome.Result))); json.Valid(result) {
		run.Result = result
	}
	if outcome.Status != action.Failed || stopped == nil {
		return
	}
	run.Status = Cancelled
	switch {
	case errors.Is(stopped, node.ErrEvicted), errors.Is(stopped, node.ErrCutOff):
		run.Status = Failed
		run.Message = stopped.Error()
		run.Code = codeInterrupted
	case errors.Is(stopped, lock.ErrLost):
		run.Code = codeLockLost
	case errors.Is(stopped, errShutdown):
		run.Code = codeShutdown
	}
}

// saveEnd stores the output and then the end. The end is stored even if the output cannot be.
func (a *activeRun) saveEnd(ctx context.Context) Run {
	ctx, cancel := context.WithTimeout(ctx, outageLimit)
	defer cancel()
	outputErr := a.saveOutput(ctx, a.run.ID)
	if outputErr != nil && !db.IsUnavailable(outputErr) {
		a.warn(fmt.Errorf("the output was not stored: %w", outputErr))
	}
	result := a.run.Result
	if len(result) > maxResult {
		a.run.Result = nil
		a.warn(errors.New("the result was not stored: it is over 64 KiB"))
	}
	var steps []node.Step
	if a.service.staysDue.Load() && a.run.Status != Cancelled {
		steps = append(steps, a.restoreDueTime)
	}
	var stored Run
	err := db.Persist(ctx, func() (err error) {
		stored, err = a.set.recordEnd(ctx, a.run, steps...)
		return err
	})
	if err != nil {
		a.warn(fmt.Errorf("the end was recorded late: %w", err))
		a.set.mu.Lock()
		a.set.unrecorded[a.run.ID] = a.run
		a.set.mu.Unlock()
		stored = a.run
	} else if db.IsUnavailable(outputErr) {
		if err := db.Persist(ctx, func() error { return a.saveOutput(ctx, a.run.ID) }); err != nil {
			a.log.Warn("the output was not stored", "error", err)
		}
	}
	if stored.Status == a.run.Status {
		stored.Result = result
	}
	return stored
}

// warn logs trouble that does not change the outcome. The run shows the first.
func (a *activeRun) warn(err error) {
	text := a.set.node.Secrets.Summary(err.Error(), maxMessage)
	a.log.Warn(text)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.run.Warning = cmp.Or(a.run.Warning, text)
}

func (a *activeRun) mayGoOn(batches int) bool {
	return a.task.mayGoOn(batches, a.set.node.DB.Now().Sub(a.run.StartedAt))
}

// repeater does a task's action again for as long as it answers "more".
type repeater struct{ *activeRun }

func (r repeater) Do(ctx context.Context, in action.Input) action.Outcome {
	for batches := 1; ; batches++ {
		outcome := r.callOnce(ctx, in)
		if outcome.Status != action.OK || !outcome.More || !r.mayGoOn(batches) {
			return outcome
		}
	}
}
