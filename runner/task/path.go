package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/runner/lock"
)

// stepTimeout is how long the database gets for one step before it counts as overloaded.
const stepTimeout = 20 * time.Second

// execution is one request on its way along the path.
type execution struct {
	set    *Set
	task   Task
	req    Request
	ticket *Ticket
	log    *slog.Logger
	// retry has the ids of the items that a person asked to retry, or is nil.
	retry []string
	// due is set when a schedule asks.
	due *node.Due

	// days are the business dates to run. req.Date is the one in hand.
	days []string
	// backfill is their record, if they need one. resumes picks the stored one
	// that the request continues; with mustResume there is nothing to do without it.
	backfill   *db.BelfryBackfill
	resumes    func(db.BelfryBackfill) bool
	mustResume bool
	// unfinished are the days that have run and stay on the record with work left.
	unfinished []string
	// sparesGuard is set when the request was forced past a guard, which stays as it is.
	sparesGuard bool
	// begun is when the first run started.
	begun time.Time

	lock   *lock.Lock
	nodeID int64
	cancel context.CancelCauseFunc
	// runID is the run that is being performed. Set.mu guards it.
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

// Start checks a request and sends it on its way: past the pause, the lock, the
// guard and the date, to be recorded and run. The action gets the values of ctx, but
// does not end with it.
func (s *Set) Start(ctx context.Context, req Request) (*Ticket, error) {
	return s.start(ctx, &execution{req: req})
}

func (s *Set) start(ctx context.Context, e *execution) (*Ticket, error) {
	t, err := s.find(e.req.Task)
	if err != nil {
		return nil, err
	}
	e.set, e.task, e.ticket, e.log = s, t, newTicket(), s.node.Log.With("task", t.Name)
	e.req.Task, e.req.Trigger, e.req.Who = t.Name, cmp.Or(e.req.Trigger, API), s.node.Secrets.Summary(e.req.Who, 255)
	if e.req.Through != "" {
		if e.req.Trigger = Backfill; e.req.Date == "" {
			return nil, fmt.Errorf("%w: a range needs its first day as the date, YYYY-MM-DD", ErrInvalidDate)
		}
	}
	if e.req.Params, err = t.completeParams(e.req.Params); err != nil {
		return nil, err
	}
	if err := e.plan(); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open.Err() != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, errShutdown)
	}
	s.executions.Go(func() { e.ticket.end(e.walk(context.WithoutCancel(ctx))) })
	return e.ticket, nil
}

func (e *execution) walk(ctx context.Context) (Run, error) {
	paused, err := e.isPaused(ctx)
	if err != nil {
		return Run{}, e.refuse(err)
	}
	if paused {
		return e.skip(ctx, Paused, "the task is paused")
	}

	err = e.takeLock(ctx)
	if held, ok := errors.AsType[*lock.HeldError](err); ok {
		return e.giveWay(ctx, held)
	}
	if errors.Is(err, lock.ErrBroken) {
		return e.skip(ctx, LockError, err.Error())
	}
	if err != nil {
		return Run{}, e.refuse(err)
	}
	defer e.releaseLock(ctx)

	work, stop := e.workContext(ctx)
	defer stop()
	if !e.set.activate(e) {
		return e.skip(ctx, AlreadyRunning, "an earlier run is still going under another lock")
	}
	defer e.set.deactivate(e)

	if err := e.adopt(ctx); err != nil {
		return Run{}, e.refuse(err)
	}
	return e.runDays(ctx, work)
}

// runDays runs each day in turn, and answers with the last run.
func (e *execution) runDays(ctx, work context.Context) (last Run, err error) {
	passed := "no day is left"
	for i, date := range e.days {
		e.req.Date = date
		if stopped := cmp.Or(context.Cause(work), context.Cause(e.ticket.wanted), context.Cause(e.set.open)); stopped != nil && last.ID != 0 {
			return last, fmt.Errorf("%w: %s stopped before %s: %w", ErrUnavailable, e.task.Name, date, stopped)
		}
		run, err := e.recordStart(ctx, e.days[i:])
		switch {
		case err != nil:
			return Run{}, e.refuse(fmt.Errorf("record the start: %w", err))
		case run.Status == Running:
			e.ticket.started.give(run, nil)
			run = e.perform(work, run)
			if last = run; run.Unfinished {
				e.unfinished = append(e.unfinished, date)
			}
		case run.Reason == AlreadyRunning && e.due != nil && e.begun.IsZero():
			return Run{}, &lock.HeldError{Row: lock.Row{Name: e.task.LockName(), Holder: "a run whose end is not recorded yet"}}
		case run.Reason != AlreadyRan:
			return e.skip(ctx, run.Reason, run.Message)
		case len(e.days) > 1:
			passed = fmt.Sprintf("every day from %s to %s has had its run", e.days[0], date)
		default:
			passed = run.Message
		}
		e.report(run, len(e.days)-i-1)
		if run.Status == Failed || run.Status == Cancelled {
			break
		}
	}
	if last.ID == 0 {
		return e.skip(ctx, AlreadyRan, passed)
	}
	return last, nil
}

func (e *execution) report(run Run, left int) {
	total := len(e.days)
	if e.backfill != nil {
		total = int(e.backfill.Total)
	}
	if e.req.Progress != nil {
		e.req.Progress(Progress{Done: total - left, Total: total, Run: run})
	}
}

func (e *execution) isPaused(ctx context.Context) (bool, error) {
	if e.req.byHand() {
		return false, nil
	}
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	row, err := e.set.node.DB.GetTask(ctx, e.task.Name)
	return row.Paused, err
}

func (e *execution) takeLock(ctx context.Context) (err error) {
	req := lock.Request{
		Name: e.task.LockName(), Holder: e.req.holder(), Task: e.task.Name,
		TTL: e.task.LockTTL, App: e.task.AppLock, AllowBroken: !e.task.SkipOnLockError,
	}
	if e.retry != nil {
		req.Holder = fmt.Sprintf("a retry of parked items of %s (%s)", e.task.Name, e.req.Who)
		e.lock, err = e.set.locks.Await(e.set.open, req)
	} else {
		e.lock, err = e.set.locks.Acquire(ctx, req)
	}
	e.nodeID = e.set.node.Life().ID
	return err
}

func (e *execution) releaseLock(ctx context.Context) {
	if err := e.lock.Release(ctx); err != nil {
		e.log.Warn("the lock's row stays until the next upkeep", "error", err)
	}
}

// workContext ends on a cancel, when the lock is lost, when this node is
// evicted and when a shutdown can wait no longer.
func (e *execution) workContext(ctx context.Context) (context.Context, func()) {
	ctx, e.cancel = context.WithCancelCause(ctx)
	follow := func(other context.Context) func() bool {
		return context.AfterFunc(other, func() { e.cancel(context.Cause(other)) })
	}
	stopLock, stopSet, stopTicket := follow(e.lock.Context()), follow(e.set.working), follow(e.ticket.wanted)
	return ctx, func() {
		stopLock()
		stopSet()
		stopTicket()
		e.cancel(nil)
	}
}

// refuse logs as well as returns: cron throws its answers away, and no run is left to tell.
func (e *execution) refuse(err error) error {
	if errors.Is(err, node.ErrNotDue) {
		return err
	}
	err = fmt.Errorf("%w: %s did not run: %s", ErrUnavailable, e.task.Name, e.set.node.Secrets.Summary(err.Error(), maxMessage))
	e.log.Error("the task did not run", "critical", true, "trigger", e.req.Trigger, "error", err)
	return err
}

// activate refuses a second execution of a task, which the lock lets through
// only when a reload has changed its name.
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
