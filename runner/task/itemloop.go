package task

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/belfry-cron/belfry/internal/redact"
	"github.com/belfry-cron/belfry/internal/worktime"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/failure"
)

// itemLoop is the action of a task with items.
type itemLoop struct {
	*activeRun
	in   action.Input
	pass *failure.Pass
	// tried has, for each id that had its turn, the payloadHash of its row.
	tried map[string]uint64
	// repeated has the ids that one select returned on several rows.
	repeated map[string]bool
	// unusable has what is wrong with the rows that have no usable id.
	unusable map[string]bool

	// processed, skipped and putOff count items, beside run.FailedItems.
	processed, skipped, putOff int
	// gone counts the items of a retry that the select no longer returns.
	gone int
	// triedRows is how many tried rows may still be in the selection.
	triedRows int
	// unparked is set when a failed item could not be recorded, and so looks like a success.
	unparked atomic.Bool
	// notStarted is set when the action could not begin an item. No further one is tried, and the run fails with it.
	notStarted atomic.Pointer[action.Outcome]
	// failedProbe is the outcome of an item that found the service still down.
	failedProbe atomic.Pointer[action.Outcome]
	warned      sync.Once
}

func (l *itemLoop) Do(ctx context.Context, in action.Input) action.Outcome {
	l.in = in
	l.tried = map[string]uint64{}
	l.repeated = map[string]bool{}
	l.unusable = map[string]bool{}
	var beginErr error
	l.recordOrWarn(ctx, func(ctx context.Context) error {
		from := failure.Origin{RunID: in.RunID, Date: in.Date, Params: in.Params}
		policy := l.task.Items.policy()
		policy.Service = l.task.Service
		l.pass, beginErr = l.set.failures.Begin(ctx, in.Task, policy, from)
		return beginErr
	})
	if beginErr != nil && l.retriesItems() {
		// A batch can go on without the records, but a retry consists of them.
		return action.Outcome{Status: action.Failed, Code: action.CodeError, Message: beginErr.Error()}
	}
	defer l.recordOrWarn(ctx, l.pass.End)

	work := l.workBatches
	if l.retriesItems() {
		work = l.workRetries
	}
	err := cmp.Or(work(ctx), ctx.Err())
	if outcome := l.notStarted.Load(); outcome != nil {
		return *outcome
	}
	if refusal := l.service.refusal.Load(); refusal != nil && err == nil {
		return l.refusedOutcome(ctx, *refusal)
	}
	var rest selection
	if err == nil && l.task.IsDated() {
		// The date is finished only if a fresh look finds nothing to try, now or later.
		rest, err = l.nextBatch(ctx)
	}
	if err != nil {
		return action.Outcome{Status: action.Failed, Code: "select", Message: "selecting the items failed: " + err.Error()}
	}
	if rest.unworkedID != "" {
		l.warnOfUnworkedRow(rest.unworkedID)
	}
	outcome := l.outcome()
	outcome.More = rest.eligible+rest.waiting > 0 || rest.unworkedID != "" || l.unparked.Load()
	return outcome
}

func (l *itemLoop) isStopped(ctx context.Context) bool {
	return ctx.Err() != nil || l.notStarted.Load() != nil || l.service.refusal.Load() != nil
}

func (l *itemLoop) workBatches(ctx context.Context) error {
	if err := l.workProbe(ctx); err != nil {
		return err
	}
	for batches := 1; !l.isStopped(ctx); batches++ {
		s, err := l.nextBatch(ctx)
		if err != nil {
			return err
		}
		if batches == 1 {
			l.recordOrWarn(ctx, func(ctx context.Context) error { return l.pass.Sweep(ctx, l.task.IsDated()) })
		}
		batch := s.batch()
		l.work(ctx, batch)
		l.triedRows = s.triedRows + len(batch)
		// Rows may have come meanwhile, but they are the next run's.
		if s.isLast() || len(batch) == 0 || !l.mayGoOn(batches) {
			break
		}
	}
	return nil
}

// work tries the items and lists what became of them.
func (l *itemLoop) work(ctx context.Context, items []Item) {
	for _, item := range items {
		l.tried[item.ID] = payloadHash(item)
	}
	ended := make(chan endedItem, len(items))
	go func() {
		defer close(ended)
		l.tryAll(ctx, items, ended)
	}()
	l.listAsTheyEnd(ctx, ended)
}

func (l *itemLoop) tryAll(ctx context.Context, items []Item, ended chan<- endedItem) {
	var group errgroup.Group
	group.SetLimit(l.task.Items.Concurrency)
	if l.service.hasProbe.Load() {
		// The other items must wait for the probe's answer.
		group.SetLimit(1)
	}
	for _, item := range items {
		group.Go(func() error {
			if !l.isStopped(ctx) && l.mayTry(ctx, item) {
				ended <- l.endedNow(item, l.try(ctx, item))
			}
			return nil
		})
	}
	_ = group.Wait()
}

// mayTry is false for an item that a person has dismissed since it was selected.
func (l *itemLoop) mayTry(ctx context.Context, item Item) (may bool) {
	l.recordOrWarn(ctx, func(ctx context.Context) (err error) {
		may, err = l.pass.MayTry(ctx, item.ID)
		return err
	})
	return may
}

// try does one item and records the outcome at once, so that a crash loses no failure.
func (l *itemLoop) try(ctx context.Context, item Item) action.Outcome {
	items := l.task.Items
	in := l.in
	in.ItemID = item.ID
	in.Payload = item.Payload
	in.Exact = item.Exact
	in.Attempt = l.pass.Look(item.ID).Attempts + 1
	in.IdempotencyKey = l.pass.Key(item.ID)
	// Items that run side by side print in one piece each.
	var own action.Output
	if items.Concurrency > 1 {
		in.Output = &own
	}
	outcome, call := l.callItem(ctx, in)
	if outcome.Status == "" {
		return outcome
	}
	outcome = l.pass.Decide(item.ID, outcome)
	if outcome.NotStarted {
		l.notStarted.Store(&outcome)
		return action.Outcome{}
	}
	l.warnOnce(outcome.Warning)
	if outcome.Status == action.OK && items.Done != nil {
		done := l.markDone(ctx, in)
		l.warnOnce(done.Warning)
		if done.Status == action.Failed {
			outcome = done
			outcome.Message = "done: " + done.Message
		}
	}
	interrupted := false
	switch {
	case outcome.Status != action.Failed:
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		outcome.Code = action.CodeTimeout
		outcome.Message = "the run timed out during this item"
	case ctx.Err() != nil:
		// A cancel is not the item's fault, and costs it no attempt.
		outcome = action.Outcome{Status: action.Skipped, Reason: outcome.Message}
		interrupted = true
	}
	line := fmt.Sprintf("item %s: %s %s", redact.Text([]byte(item.ID)), outcome.Status, cmp.Or(outcome.Message, outcome.Reason))
	_, _ = fmt.Fprintf(&l.output, "%s%s\n", own.Bytes(), l.set.node.Secrets.Summary(line, maxMessage))
	if interrupted && l.retriesItems() {
		// Its record stays as it was before the retry, like those of the items behind it.
		return outcome
	}
	l.recordOrWarn(ctx, func(ctx context.Context) error {
		err := l.pass.Record(ctx, item.ID, outcome)
		if err != nil && outcome.Status != action.OK {
			l.unparked.Store(true)
		}
		return err
	})
	call.ID = l.pass.Look(item.ID).ID
	l.rememberFailure(ctx, call)
	return outcome
}

// warnOnce passes on the first warning of an item's action, since each item would repeat it.
func (l *itemLoop) warnOnce(warning string) {
	if warning != "" {
		l.warned.Do(func() { l.warn(errors.New(warning)) })
	}
}

// markDone gets stepTimeout more after a cancel, since the work itself has been done.
func (l *itemLoop) markDone(ctx context.Context, in action.Input) action.Outcome {
	marking, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(stepTimeout, cancel) })
	defer stop()
	return action.Run(marking, l.task.Items.Done, in, l.task.Items.Timeout)
}

// recordOrWarn writes to the records of items, also in a run that is being stopped.
// A failure shows on the run and does not stop the batch.
func (l *itemLoop) recordOrWarn(ctx context.Context, step func(context.Context) error) {
	ctx, cancel := worktime.WithTimeout(context.WithoutCancel(ctx), stepTimeout)
	defer cancel()
	if err := step(ctx); err != nil {
		l.warn(err)
	}
}

func (l *itemLoop) outcome() action.Outcome {
	parked := l.pass.Parked()
	result := fmt.Appendf(nil, `{"status":"ok","processed":%d,"failed":%d,"parked":%d`, l.processed, l.run.FailedItems, parked)
	message := fmt.Sprintf("%d done, %d failed", l.processed, l.run.FailedItems)
	if l.skipped > 0 {
		message += fmt.Sprintf(", %d skipped", l.skipped)
	}
	if l.putOff > 0 {
		result = fmt.Appendf(result, `,"later":%d`, l.putOff)
		message += fmt.Sprintf(", %d put off", l.putOff)
	}
	if l.retriesItems() {
		result = fmt.Appendf(result, `,"gone":%d`, l.gone)
		message += fmt.Sprintf(", %d no longer in the queue", l.gone)
		if left := l.retry.items - l.run.TriedItems - l.gone; left > 0 {
			message += fmt.Sprintf(", %d dismissed or dealt with meanwhile", left)
		}
	} else if len(l.tried)+len(l.unusable) == 0 {
		message = "nothing to do"
	}
	return action.Outcome{Status: action.OK, Message: message, Result: append(result, '}')}
}
