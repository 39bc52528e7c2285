package task

import (
	"context"
	"fmt"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/admission"
)

// The reasons for which a task's service keeps a run from its work. A run that
// was the probe, and failed at no cost, has the reason ServiceDown beside its error.
const (
	ServiceDown   = "service_down"
	ServicePaused = "service_paused"
	// ServiceBusy says that a 429 holds the service for longer than a run waits.
	ServiceBusy = "service_busy"
)

// maxHoldWait is the longest wait after a 429 that a run sits out.
const maxHoldWait = time.Minute

// serviceGate refuses a run whose service takes no calls, and otherwise gives it the probe if that is due.
func serviceGate(ctx context.Context, next nextRun) (verdict, error) {
	if next.task.Service == "" {
		return verdict{}, nil
	}
	// With the row locked, only one of the runs that start together finds the probe due.
	row, err := next.queries.LockService(ctx, next.task.Service)
	if err != nil {
		return verdict{}, fmt.Errorf("read the service %s: %w", next.task.Service, err)
	}
	service := admission.At(row, next.now)
	work := next.runWork()
	if service.IsDown() {
		work.TriedAt, err = next.lastFailedAt(ctx)
		if err != nil {
			return verdict{}, err
		}
	}
	if service.IsProbeDue(work) {
		return verdict{record: next.takeProbe(work)}, nil
	}
	refusal := refusalOf(service)
	if refusal.refuses() {
		refusal.staysDue = true
		refusal.record = next.noteRefusal
	}
	return refusal, nil
}

// refusalOf says why a service takes no calls but probes. It is the zero verdict if they only have to wait.
func refusalOf(service *admission.Service) verdict {
	switch {
	case service.Paused:
		return verdict{reason: ServicePaused, message: "the service " + service.Name + " is paused"}
	case service.IsDown():
		return verdict{reason: ServiceDown, message: "the service " + service.Name + " is down"}
	case service.HeldFor() > maxHoldWait:
		wait := service.HeldFor().Round(time.Second)
		message := fmt.Sprintf("the service %s answered 429, and is left alone for %s", service.Name, wait)
		return verdict{reason: ServiceBusy, message: message}
	}
	return verdict{}
}

// runWork describes the plan's run to its service.
func (p plan) runWork() admission.Work {
	return admission.Work{
		Kind:   admission.Run,
		Owner:  p.task.Name,
		Retry:  p.attempt() > 1,
		Last:   p.task.OncePerDate == OnceAny && !p.retriesItems(),
		ByHand: p.req.byHand(),
	}
}

// lastFailedAt is when a run of the task last failed in this outage, or 0.
func (next nextRun) lastFailedAt(ctx context.Context) (last int64, _ error) {
	failures, err := admission.FailuresOf(ctx, next.queries, admission.Run, next.task.Name)
	for _, failure := range failures {
		last = max(last, failure.TriedAt)
	}
	return last, err
}

func (p plan) takeProbe(work admission.Work) func(context.Context, *db.Tx, int64) error {
	return func(ctx context.Context, tx *db.Tx, _ int64) error {
		service, err := admission.Lock(ctx, tx, p.task.Service, func() time.Time { return tx.Now })
		if err != nil {
			return err
		}
		service.TakeProbe(work)
		return service.Save(ctx)
	}
}

// noteRefusal records a skip for the service. A schedule is skipped only between two days, and is then due again.
func (p plan) noteRefusal(ctx context.Context, tx *db.Tx, runID int64) error {
	if p.due != nil {
		return p.restoreDueTime(ctx, tx, runID)
	}
	return p.noteTrigger(ctx, tx, runID)
}

// restoreDueTime makes the schedule that asked for the run due as it was, if one did.
func (p plan) restoreDueTime(ctx context.Context, tx *db.Tx, runID int64) error {
	if p.due == nil || p.due.Restore == nil {
		return nil
	}
	return p.due.Restore(ctx, tx, runID)
}
