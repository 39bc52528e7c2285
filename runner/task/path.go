package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/internal/process"
	"github.com/belfry-cron/belfry/internal/worktime"
	"github.com/belfry-cron/belfry/runner/lock"
)

// stepTimeout is how long the database gets for one step before it counts as overloaded.
const stepTimeout = 20 * time.Second

// execution carries out one plan. Only this file sets its fields.
type execution struct {
	plan
	set    *Set
	ticket *Ticket
	log    *slog.Logger

	// The fields below are set once the lock is taken.
	lock   *lock.Lock
	nodeID int64
	cancel context.CancelCauseFunc
	// runID is the latest run that it started. Set.mu guards it.
	runID int64
}

// Run is Start and then Wait.
func (s *Set) Run(ctx context.Context, req Request) (Run, error) {
	ticket, err := s.Start(ctx, req)
	if err != nil {
		return Run{}, err
	}
	return ticket.Wait(ctx)
}

// Start checks a request and carries it out in the background: the pause, the
// lock, the guard and the date may still skip it. The action gets the values of
// ctx, but does not end with it. A request that this node cannot run is carried to one that can.
func (s *Set) Start(ctx context.Context, req Request) (*Ticket, error) {
	return s.start(ctx, req, origin{})
}

func (s *Set) start(ctx context.Context, req Request, from origin) (*Ticket, error) {
	t, release, err := s.retain(ctx, req.Task)
	if err != nil {
		return nil, err
	}
	p, err := s.newPlan(t, req, from)
	if err != nil {
		release()
		return nil, err
	}
	e := &execution{plan: p, set: s, ticket: newTicket(), log: s.node.Log.With("task", p.task.Name)}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open.Err() != nil {
		release()
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, errShutdown)
	}
	s.countExecution(from, 1)
	s.executions.Go(func() {
		ctx := context.WithoutCancel(ctx)
		run, err := e.execute(ctx)
		release()
		e.finishRequest(ctx, err)
		s.mu.Lock()
		s.countExecution(from, -1)
		s.mu.Unlock()
		e.ticket.end(run, err)
	})
	return e.ticket, nil
}

func (e *execution) execute(ctx context.Context) (Run, error) {
	first := nextRun{plan: e.plan, date: e.days[0]}
	refusal, err := e.awaitRename(ctx)
	if err == nil && !refusal.refuses() {
		refusal, err = e.askGatesBeforeLock(ctx, first)
	}
	if err == nil && !refusal.refuses() {
		refusal, err = e.takeLock(ctx)
	}
	if err != nil {
		return Run{}, e.unavailable(err)
	}
	if refusal.carry {
		return e.carry(ctx, first)
	}
	if refusal.refuses() {
		return e.skip(ctx, first, refusal)
	}
	defer e.releaseLock(ctx)

	work, stop := e.workContext(ctx)
	defer stop()
	if !e.set.activate(e) {
		message := "an earlier run is still going under another lock"
		return e.skip(ctx, first, verdict{reason: AlreadyRunning, message: message, staysDue: e.isMadeUp() || e.isChained()})
	}
	defer e.set.deactivate(e)

	days, err := e.loadDays(ctx)
	if err != nil {
		return Run{}, e.unavailable(err)
	}
	if len(days.left) == 0 {
		return e.skip(ctx, first, e.alreadyRan("no day is left"))
	}
	return e.runDays(ctx, work, days)
}

// runDays runs each day in turn, and answers with the last run. If it passes over every day, it records one skip.
func (e *execution) runDays(ctx, work context.Context, days *dayList) (last Run, err error) {
	all := days.left
	for _, date := range all {
		stopped := cmp.Or(context.Cause(work), context.Cause(e.ticket.wanted), context.Cause(e.set.open))
		if stopped != nil && last.ID != 0 {
			return last, e.stoppedBefore(date, stopped)
		}
		next := days.next(e.plan)
		next.lock = e.lock
		run, refusal, err := e.recordStart(ctx, next, days)
		if _, stopped := errors.AsType[*stoppedError](err); stopped {
			return last, e.stoppedBefore(date, err)
		}
		if err != nil {
			return Run{}, e.unavailable(fmt.Errorf("record the start: %w", err))
		}
		if refusal.refuses() && !refusal.dayOnly {
			return e.skip(ctx, next, refusal)
		}
		if !refusal.refuses() {
			run = e.runDay(work, run)
			last = run
		}
		progress := days.finishDay(run)
		if e.req.Progress != nil {
			e.req.Progress(progress)
		}
		if run.Status == Failed || run.Status == Cancelled {
			break
		}
		if len(days.left) == 0 && last.ID == 0 {
			if len(all) > 1 {
				refusal.message = fmt.Sprintf("every day from %s to %s has had its run", all[0], date)
			}
			return e.skip(ctx, next, refusal)
		}
	}
	return last, nil
}

func (e *execution) stoppedBefore(date string, cause error) error {
	return fmt.Errorf("%w: %s stopped before %s: %w", ErrUnavailable, e.task.Name, date, cause)
}

// runDay runs a run whose start is recorded, and returns it as it ended.
func (e *execution) runDay(work context.Context, run Run) Run {
	e.set.mu.Lock()
	e.runID = run.ID
	e.set.mu.Unlock()
	e.ticket.started.give(run, nil)
	active := &activeRun{plan: e.plan, set: e.set, cancel: e.cancel, log: e.log.With("run_id", run.ID), run: run}
	return active.runToEnd(work)
}

func (e *execution) askGatesBeforeLock(ctx context.Context, next nextRun) (verdict, error) {
	ctx, cancel := worktime.WithTimeout(ctx, stepTimeout)
	defer cancel()
	next.queries = e.set.node.DB.Queries
	next.holds = e.set.node.Hold
	next.now = e.set.node.DB.Now()
	refusal, _, err := askGates(ctx, gatesBeforeLock, next)
	return refusal, err
}

// takeLock answers as a gate does. A retry of parked items waits for the lock instead.
func (e *execution) takeLock(ctx context.Context) (verdict, error) {
	req := lock.Request{
		Name: e.task.LockName(), Holder: e.req.holder(), Task: e.task.Name,
		TTL: e.task.LockTTL, App: e.task.AppLock, AllowBroken: !e.task.SkipOnLockError,
	}
	var err error
	if e.retriesItems() {
		e.lock, err = e.awaitLock(req)
	} else {
		e.lock, err = e.set.locks.Acquire(ctx, req)
	}
	e.nodeID = e.set.node.Membership().ID
	if held, ok := errors.AsType[*lock.HeldError](err); ok {
		waits, err := e.waitsFor(ctx, held)
		return verdict{reason: AlreadyRunning, message: held.Error(), staysDue: waits}, err
	}
	if errors.Is(err, errRetryWithdrawn) {
		return e.retry.withdrawn(), nil
	}
	if errors.Is(err, lock.ErrBroken) {
		return verdict{reason: LockError, message: err.Error()}, nil
	}
	return verdict{}, err
}

func (e *execution) releaseLock(ctx context.Context) {
	if err := e.lock.Release(ctx); err != nil {
		e.log.Warn("the lock's row stays until the next upkeep", "error", err)
	}
}

// workContext ends on a cancel, when the lock is lost, when this node is
// evicted or cut off, and when a shutdown can wait no longer.
func (e *execution) workContext(ctx context.Context) (context.Context, func()) {
	ctx, e.cancel = process.WithLease(ctx, process.LeaseOf(e.lock.Context()))
	var stops []func() bool
	for _, other := range []context.Context{e.lock.Context(), e.set.working, e.ticket.wanted} {
		stops = append(stops, context.AfterFunc(other, func() { e.cancel(context.Cause(other)) }))
	}
	return ctx, func() {
		for _, stop := range stops {
			stop()
		}
		e.cancel(nil)
	}
}

// unavailable logs the error as well as returning it, since cron discards its answers and no run records it.
func (e *execution) unavailable(err error) error {
	if errors.Is(err, node.ErrNotDue) || errors.Is(err, node.ErrStaysDue) {
		return err
	}
	if e.retriesItems() && errors.Is(err, errShutdown) {
		return fmt.Errorf("%w: %w, and the retry waits for the next one", ErrUnavailable, err)
	}
	err = fmt.Errorf("%w: %s did not run: %s", ErrUnavailable, e.task.Name, e.set.node.Secrets.Summary(err.Error(), maxMessage))
	e.log.Error("the task did not run", "critical", true, "trigger", e.req.Trigger, "error", err)
	return err
}

// activate refuses a second execution of a task, which the lock lets through
// only when a reload has changed the lock's name.
func (s *Set) activate(e *execution) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.active[e.task.Name] != nil {
		return false
	}
	s.active[e.task.Name] = e
	return true
}

func (s *Set) deactivate(e *execution) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.active, e.task.Name)
}
