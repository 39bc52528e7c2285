package task

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/admission"
	"github.com/belfry-cron/belfry/internal/worktime"
	"github.com/belfry-cron/belfry/runner/action"
)

// maxServiceSleep is how soon a call that waits for the rate sees a pause, or a new rate.
const maxServiceSleep = time.Second

// serviceUse is how a run stands with its task's service.
type serviceUse struct {
	// hasProbe is set while the run has the probe, and has made no call.
	hasProbe atomic.Bool
	// refusal is set once the service takes no more calls from the run.
	refusal atomic.Pointer[verdict]
	// staysDue is set if the service has kept the run from its work, which its schedule then asks for again.
	staysDue atomic.Bool
}

// serviceLine is where this process's calls to one service wait. Only the first in it asks the database.
type serviceLine struct {
	first, callEnded chan struct{}
}

func (s *Set) lineFor(service string) serviceLine {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, ok := s.lines[service]; !ok {
		s.lines[service] = serviceLine{first: make(chan struct{}, 1), callEnded: make(chan struct{}, 1)}
	}
	return s.lines[service]
}

// closedError says that a service takes no calls for now.
type closedError struct{ verdict }

func (e *closedError) Error() string { return e.message }

// serviceCall is a call that has ended.
type serviceCall struct {
	admission.Call
	admission.Report
}

// withProbe wraps a run's action. A run that passed the gate of a down service has the probe, and returns it if it makes no call.
type withProbe struct {
	*activeRun
	action action.Action
}

func (w withProbe) Do(ctx context.Context, in action.Input) action.Outcome {
	service, err := admission.Read(ctx, w.set.node.DB.Queries, w.task.Service, w.set.node.DB.Now())
	if err != nil {
		return w.notCalled(err)
	}
	downAtStart := service.DownSince < w.run.StartedAt.UnixMicro()
	w.service.hasProbe.Store(service.IsDown() && (downAtStart || w.req.byHand()))
	outcome := w.action.Do(ctx, in)
	if w.service.hasProbe.Load() {
		w.changeService(ctx, func(_ context.Context, s *admission.Locked, _ *db.Tx) error {
			s.ReturnProbe()
			return nil
		})
	}
	return outcome
}

// callOnce does the action of a task without items.
func (a *activeRun) callOnce(ctx context.Context, in action.Input) action.Outcome {
	if a.task.Service == "" {
		return action.Run(ctx, a.task.Action, in, action.NoTimeout)
	}
	work := a.runWork()
	work.ID = in.RunID
	outcome, call, err := a.callService(ctx, work, in, action.NoTimeout)
	if err != nil {
		return a.notCalled(err)
	}
	if a.rememberFailure(ctx, call) {
		outcome.RetryIn = new(time.Duration(0))
	}
	if call.Free {
		outcome.Reason = ServiceDown
	}
	a.service.staysDue.Store(call.Free || call.Hold > 0)
	return outcome
}

// notCalled is the outcome of a run whose call did not start.
func (a *activeRun) notCalled(err error) action.Outcome {
	if closed, ok := errors.AsType[*closedError](err); ok {
		a.service.staysDue.Store(true)
		return action.Outcome{Status: action.Skipped, Reason: closed.reason, Message: closed.message}
	}
	message := fmt.Sprintf("waiting for the service %s failed: %v", a.task.Service, err)
	return action.Outcome{Status: action.Failed, Code: action.CodeError, Message: message}
}

// callService does the task's action once its service allows, and tells the service what came of it.
func (a *activeRun) callService(
	ctx context.Context, work admission.Work, in action.Input, timeout time.Duration,
) (action.Outcome, serviceCall, error) {
	work.HasProbe = a.service.hasProbe.Swap(false)
	work.ByHand = false
	started, err := a.awaitCall(ctx, work, in.RunID)
	if err != nil {
		return action.Outcome{}, serviceCall{}, err
	}
	outcome := action.Run(ctx, a.task.Action, in, timeout)
	call := serviceCall{Call: started}
	switch {
	case outcome.Status != action.Failed || ctx.Err() == nil:
		outcome, call.Report = started.Judge(outcome)
	case errors.Is(ctx.Err(), context.DeadlineExceeded) && work.Kind == admission.Run:
		_, call.Report = started.Judge(action.Outcome{Status: action.Failed, Code: action.CodeTimeout, Message: "timed out"})
	}
	call.Error = a.set.node.Secrets.Summary(call.Error, maxMessage)
	a.endCall(ctx, call)
	return outcome, call, nil
}

// awaitCall waits for the rate and the concurrency. Work with no further attempt waits for an outage or a pause too.
func (a *activeRun) awaitCall(ctx context.Context, work admission.Work, runID int64) (admission.Call, error) {
	for {
		call, err := a.awaitCallInLine(ctx, work, runID)
		if _, closed := errors.AsType[*closedError](err); !closed || !work.Last {
			return call, err
		}
		select {
		case <-ctx.Done():
			return admission.Call{}, ctx.Err()
		case <-time.After(maxServiceSleep):
		}
	}
}

func (a *activeRun) awaitCallInLine(ctx context.Context, work admission.Work, runID int64) (admission.Call, error) {
	// A call that is left only the rest of the timeout would fail, and count against a service that is well.
	// An item with no timeout of its own needs the run's, which the wait of another item must not stop.
	if work.Kind == admission.Run || a.task.Items.Timeout > 0 {
		defer worktime.Pause(ctx)()
	}
	line := a.set.lineFor(a.task.Service)
	select {
	case line.first <- struct{}{}:
		defer func() { <-line.first }()
	case <-ctx.Done():
		return admission.Call{}, ctx.Err()
	}
	for {
		call, wait, err := a.startCall(ctx, work, runID)
		if err != nil || wait == 0 {
			return call, err
		}
		select {
		case <-ctx.Done():
			return admission.Call{}, ctx.Err()
		case <-line.callEnded:
		case <-time.After(min(wait, maxServiceSleep)):
		}
	}
}

// startCall starts a call, or says how long to wait before asking again.
func (a *activeRun) startCall(
	ctx context.Context, work admission.Work, runID int64,
) (call admission.Call, wait time.Duration, err error) {
	database := a.set.node.DB
	ctx, cancel := worktime.WithTimeout(ctx, stepTimeout)
	defer cancel()
	seen, err := admission.Read(ctx, database.Queries, a.task.Service, database.Now())
	if err != nil {
		return call, 0, err
	}
	// Only a run that can wait for it takes a probe after its start.
	isProbe := func(s *admission.Service) bool { return (work.HasProbe || work.Last) && s.IsProbeDue(work) }
	mayStart := func(s *admission.Service) bool { return s.Room(admission.Runs) > 0 || isProbe(s) && s.MayProbe(work) }
	if refusal := refusalOf(seen); refusal.refuses() && !isProbe(seen) {
		return call, 0, &closedError{refusal}
	}
	if !mayStart(seen) && !seen.MayAskForTurn(admission.Runs) {
		return call, seen.Wait(), nil
	}
	err = admission.Change(ctx, database, a.task.Service, func(s *admission.Locked, tx *db.Tx) error {
		if !mayStart(s.Service) {
			s.AskForTurn(admission.Runs)
			wait = s.Wait()
			return nil
		}
		wait = 0
		call = s.Start(work)
		return tx.InsertServiceCall(ctx, db.InsertServiceCallParams{Service: s.Name, Number: call.Number, RunID: runID})
	})
	return call, wait, err
}

func (a *activeRun) endCall(ctx context.Context, call serviceCall) {
	a.changeService(ctx, func(ctx context.Context, s *admission.Locked, tx *db.Tx) error {
		found, err := tx.DeleteServiceCall(ctx, db.DeleteServiceCallParams{Service: s.Name, Number: call.Number})
		if err != nil || found == 0 {
			return err
		}
		return s.End(ctx, call.Call, call.Report)
	})
	select {
	case a.set.lineFor(a.task.Service).callEnded <- struct{}{}:
	default:
	}
}

// rememberFailure lets the end of an outage make the call's work due. It reports whether the outage is over already.
func (a *activeRun) rememberFailure(ctx context.Context, call serviceCall) (outageOver bool) {
	if !call.Failed || call.ID == 0 {
		return false
	}
	a.changeService(ctx, func(ctx context.Context, s *admission.Locked, _ *db.Tx) (err error) {
		outageOver, err = s.Remember(ctx, call.Call, call.Report)
		return err
	})
	return outageOver
}

// changeService also works in a run that is being stopped. A failure shows on the run, whose end frees its calls' places.
func (a *activeRun) changeService(ctx context.Context, change func(context.Context, *admission.Locked, *db.Tx) error) {
	ctx, cancel := worktime.WithTimeout(context.WithoutCancel(ctx), stepTimeout)
	defer cancel()
	err := db.Persist(ctx, func() error {
		return admission.Change(ctx, a.set.node.DB, a.task.Service, func(s *admission.Locked, tx *db.Tx) error {
			return change(ctx, s, tx)
		})
	})
	if err != nil {
		a.warn(fmt.Errorf("record a call to the service %s: %w", a.task.Service, err))
	}
}
