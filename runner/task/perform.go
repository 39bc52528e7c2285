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

// performance is a run between its start and its end.
type performance struct {
	*execution
	log    *slog.Logger
	output action.Output
	// saved is how much of the output the database has.
	saved int64

	mu  sync.Mutex
	run Run
}

// perform runs the action of a run that has started, and records its end.
func (e *execution) perform(work context.Context, run Run) Run {
	p := &performance{execution: e, run: run, log: e.log.With("run_id", run.ID)}
	e.set.mu.Lock()
	e.runID = run.ID
	e.set.mu.Unlock()
	p.log.Info("run started", "trigger", run.Trigger, "date", run.Date)

	var act action.Action = repeater{p}
	if e.task.Items != nil {
		act = &itemLoop{performance: p}
	}
	stopWatching := p.watch(work, run.ID)
	outcome := action.Run(work, act, action.Input{
		Task: run.Task, RunID: run.ID, Date: run.Date, Attempt: e.attempt(), Params: run.Params, Output: &p.output,
	}, e.task.Timeout)
	stopWatching()
	p.settle(outcome, context.Cause(work))

	run = p.finish(context.WithoutCancel(work))
	level := slog.LevelInfo
	if run.Status == Failed {
		level = slog.LevelError
	}
	p.log.Log(work, level, "run ended", "status", run.Status, "code", run.Code, "message", run.Message, "seconds", run.EndedAt.Sub(run.StartedAt).Seconds())
	return run
}

// settle puts an outcome into the run. stopped is why the work was stopped, if it was.
func (p *performance) settle(outcome action.Outcome, stopped error) {
	secrets, run := p.set.node.Secrets, &p.run
	run.EndedAt, run.Status = new(p.set.node.DB.Now()), Status(outcome.Status)
	run.Code, run.Reason = secrets.Summary(outcome.Code, 64), secrets.Summary(outcome.Reason, 255)
	run.Unfinished = outcome.Status == action.OK && outcome.More && p.task.IsDated()
	run.Message = secrets.Summary(outcome.Message, maxMessage)
	if result := []byte(secrets.Scrub(redact.Text(outcome.Result))); json.Valid(result) {
		run.Result = result
	}
	if outcome.Status != action.Failed || stopped == nil {
		return
	}
	run.Status = Cancelled
	switch {
	case errors.Is(stopped, node.ErrEvicted):
		run.Status, run.Code = Failed, codeInterrupted
	case errors.Is(stopped, lock.ErrLost):
		run.Code = codeLockLost
	case errors.Is(stopped, errShutdown):
		run.Code = codeShutdown
	}
}

// finish stores the output and then the end, which never depends on it.
func (p *performance) finish(ctx context.Context) Run {
	ctx, cancel := context.WithTimeout(ctx, outageLimit)
	defer cancel()
	outputErr := p.saveOutput(ctx, p.run.ID)
	if outputErr != nil && !db.IsUnavailable(outputErr) {
		p.warn(fmt.Errorf("the output was not stored: %w", outputErr))
	}
	result := p.run.Result
	if len(result) > maxResult {
		p.run.Result = nil
		p.warn(errors.New("the result was not stored: it is over 64 KiB"))
	}
	var stored Run
	err := db.Persist(ctx, func() (err error) {
		stored, err = p.set.recordEnd(ctx, p.run)
		return err
	})
	if err != nil {
		p.warn(fmt.Errorf("the end was recorded late: %w", err))
		p.set.mu.Lock()
		p.set.unrecorded[p.run.ID] = p.run
		p.set.mu.Unlock()
		stored = p.run
	} else if db.IsUnavailable(outputErr) {
		if err := db.Persist(ctx, func() error { return p.saveOutput(ctx, p.run.ID) }); err != nil {
			p.log.Warn("the output was not stored", "error", err)
		}
	}
	if stored.Status == p.run.Status {
		stored.Result = result
	}
	return stored
}

// warn logs trouble that does not change the outcome. The run shows the first.
func (p *performance) warn(err error) {
	text := p.set.node.Secrets.Summary(err.Error(), maxMessage)
	p.log.Warn(text)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.run.Warning = cmp.Or(p.run.Warning, text)
}

func (p *performance) mayGoOn(batches int) bool {
	return p.task.mayGoOn(batches, p.set.node.DB.Now().Sub(p.run.StartedAt))
}

// repeater does a task's action again for as long as it answers "more".
type repeater struct{ *performance }

func (r repeater) Do(ctx context.Context, in action.Input) action.Outcome {
	for batches := 1; ; batches++ {
		outcome := action.Run(ctx, r.task.Action, in, action.NoTimeout)
		if outcome.Status != action.OK || !outcome.More || !r.mayGoOn(batches) {
			return outcome
		}
	}
}
