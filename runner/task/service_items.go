package task

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/belfry-cron/belfry/internal/admission"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/failure"
)

// codeWaitFailed is for an item whose turn at its service could not be asked for.
const codeWaitFailed = "service_wait"

// callItem does an item's action. The zero outcome says that it was not tried.
func (l *itemLoop) callItem(ctx context.Context, in action.Input) (action.Outcome, serviceCall) {
	if l.task.Service == "" {
		return action.Run(ctx, l.task.Action, in, l.task.Items.Timeout), serviceCall{}
	}
	work := admission.Work{Kind: admission.Item, Owner: l.task.Name, Retry: in.Attempt > 1, Last: l.runWork().Last}
	outcome, call, err := l.callService(ctx, work, in, l.task.Items.Timeout)
	if closed, ok := errors.AsType[*closedError](err); ok {
		l.service.refusal.Store(&closed.verdict)
	} else if err != nil && ctx.Err() == nil {
		outcome = l.notCalled(err)
		outcome.Code = codeWaitFailed
		outcome.NotStarted = true
	}
	if call.Probe && call.Failed && !work.Last {
		l.noteFailedProbe(ctx, call, outcome)
	}
	if call.Free {
		// It is parked all the same, which keeps its idempotency key.
		message := "the service " + l.task.Service + " is still down: " + outcome.Message
		outcome = action.Outcome{Status: action.Skipped, Message: message, RetryIn: new(time.Duration(0))}
	}
	return outcome, call
}

// noteFailedProbe ends the run with the probe's error, and counts the task as tried.
func (l *itemLoop) noteFailedProbe(ctx context.Context, call serviceCall, outcome action.Outcome) {
	l.service.refusal.Store(&verdict{reason: ServiceDown, message: "the service " + l.task.Service + " is still down"})
	l.failedProbe.Store(&outcome)
	call.Kind = admission.Run
	call.ID = l.in.RunID
	l.rememberFailure(ctx, call)
}

// workProbe tries the item that was least recently tried, if the run has the probe.
func (l *itemLoop) workProbe(ctx context.Context) error {
	if !l.service.hasProbe.Load() {
		return nil
	}
	item, err := l.findProbe(ctx)
	if err != nil || item == nil {
		return err
	}
	l.tried[item.ID] = payloadHash(*item)
	l.listTried(ctx, []endedItem{l.endedNow(*item, l.try(ctx, *item))})
	if !l.isStopped(ctx) {
		// The service is back, and has made the items of the outage due.
		l.recordOrWarn(ctx, l.pass.Reload)
	}
	return nil
}

// findProbe looks among the due items, and those whose back-off is the outage's doing. It is nil if there is none.
func (l *itemLoop) findProbe(ctx context.Context) (*Item, error) {
	failures, err := admission.FailuresOf(ctx, l.set.node.DB.Queries, admission.Item, l.task.Name)
	if err != nil {
		return nil, err
	}
	var best *Item
	var bestRank int64
	_, err = l.selectRows(ctx, l.pass.Parked()+l.task.Items.Batch, func(item Item) bool {
		standing := l.pass.Look(item.ID)
		failed := failures[standing.ID]
		backsOff := !standing.DueAt.IsZero()
		rank := admission.Work{Retry: standing.ID != 0, TriedAt: failed.TriedAt}.ProbeRank()
		if (standing.Due || backsOff && failed.MayProbe) && (best == nil || rank < bestRank) {
			best = &item
			bestRank = rank
		}
		return rank > 0
	})
	return best, err
}

// refusedOutcome is that of a run whose service has stopped taking its items.
func (l *itemLoop) refusedOutcome(ctx context.Context, refusal verdict) action.Outcome {
	l.service.staysDue.Store(true)
	if l.retriesItems() {
		l.recordOrWarn(ctx, l.makeUntriedDue)
	}
	if probe := l.failedProbe.Load(); probe != nil {
		message := refusal.message + ": " + probe.Message
		return action.Outcome{Status: action.Failed, Code: probe.Code, Reason: ServiceDown, Message: message}
	}
	if l.run.TriedItems == 0 {
		return action.Outcome{Status: action.Skipped, Reason: refusal.reason, Message: refusal.message}
	}
	l.warn(errors.New("the other items were not tried: " + refusal.message))
	outcome := l.outcome()
	outcome.More = true
	return outcome
}

// makeUntriedDue leaves what is left of a retry to the task's next run.
func (l *itemLoop) makeUntriedDue(ctx context.Context) error {
	itemIDs, err := l.set.node.DB.ListItemsOfRetry(ctx, l.retry.id)
	if err != nil {
		return err
	}
	for chunk := range slices.Chunk(itemIDs, retryChunk) {
		var ids []int64
		for _, itemID := range chunk {
			ids = append(ids, l.pass.Look(string(itemID)).ID)
		}
		if _, err := l.set.failures.MakeDue(ctx, failure.Filter{IDs: ids}); err != nil {
			return err
		}
	}
	return nil
}
