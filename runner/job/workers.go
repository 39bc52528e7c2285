package job

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"sync"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/holdstate"
	"github.com/belfry-cron/belfry/internal/node"
)

const (
	// pollInterval is how soon workers see what the watcher does not, such as a cancel or a resume by another process.
	pollInterval = 250 * time.Millisecond
	// servedInterval is how often workers note in the database which types they serve.
	servedInterval = time.Minute
	// maxBatchWait is the longest that a finished job waits for others to share its transaction.
	maxBatchWait = 5 * time.Millisecond
	// minRecordTime is how long, at least, workers that are stopping keep trying to record their results.
	minRecordTime = 10 * time.Second
)

// workers is a group of workers that claim and record together. One goroutine
// talks to the database for them, and whatever finishes meanwhile goes into
// its next transaction, so batches grow with the load.
type workers struct {
	queue *Queue
	node  *node.Node
	// name tells their claims from those of other groups.
	name string
	size int
	// retainTypes returns the types that they work.
	retainTypes func() (types map[string]*Type, release func())
	wake        <-chan struct{}
	// serving workers wait for more jobs. Others stop when none is due, or startsLeft is 0.
	serving    bool
	startsLeft int

	running, finished map[attemptID]*attempt
	// dirtyTypes has the types whose claim the next transaction must bring up to date.
	dirtyTypes      map[int64]bool
	nextDue         int64
	cancelsPolledAt time.Time
	lastRoundTook   time.Duration
	rows            typeRows
	hold            holdstate.State
	capacities      *capacities
	services        *services
	// busy says that the last round claimed a job.
	busy bool
	// endedOrdered says that a job with an order key has ended since the workers last looked for handovers.
	endedOrdered bool

	// attemptCtx is the context of attempts in the node's current membership.
	membership     node.Membership
	attemptCtx     context.Context
	cancelAttempts func()

	goroutines *goroutines

	// done has the attempts that have ended and are not yet in finished.
	doneMu  sync.Mutex
	done    []*attempt
	anyDone chan struct{}
}

func (q *Queue) newWorkers(size int) *workers {
	return &workers{
		queue:          q,
		node:           q.node,
		name:           rand.Text(),
		size:           size,
		retainTypes:    q.retainWorked,
		wake:           q.wake,
		running:        map[attemptID]*attempt{},
		finished:       map[attemptID]*attempt{},
		dirtyTypes:     map[int64]bool{},
		capacities:     newCapacities(),
		services:       newServices(q.node.DB),
		cancelAttempts: func() {},
		goroutines:     newGoroutines(),
		anyDone:        make(chan struct{}, 1),
	}
}

// run starts jobs until ctx ends or, unless the workers are serving, none is
// left to start. It returns once every result is recorded.
func (w *workers) run(ctx context.Context) error {
	defer func() { w.cancelAttempts() }()
	defer w.capacities.keepOnly(nil)
	defer w.goroutines.close()
	failing := false
	allRecordedAt := time.Now()
	for {
		w.collectDone()
		free := min(w.size-len(w.running), w.startsLeft)
		if ctx.Err() != nil || w.queue.claiming.Err() != nil {
			free = 0
			w.serving = false
		}
		started, err := w.round(free)
		if err != nil && !failing {
			w.node.Log.Error("the workers cannot use the database, and keep trying", "error", err)
		}
		failing = err != nil
		if len(w.dirtyTypes) == 0 {
			allRecordedAt = time.Now()
		}
		if !w.serving && len(w.running) == 0 && started == 0 && !w.capacities.coming && !w.services.awaited {
			if len(w.dirtyTypes) == 0 && w.endedOrdered && free > 0 {
				// The next job of a key may be of a type that the last round did not look at.
				w.endedOrdered = false
				if _, err := w.queue.finishHandovers(context.WithoutCancel(ctx)); err != nil {
					return err
				}
				continue
			}
			if len(w.dirtyTypes) == 0 {
				return err
			}
			if w.givesUpAfter(time.Since(allRecordedAt)) {
				return cmp.Or(err, errLockBusy)
			}
		}
		if err != nil {
			time.Sleep(pollInterval)
		} else {
			w.waitForWork(ctx)
		}
	}
}

// givesUpAfter reports whether workers that have failed to record for this long should stop trying.
func (w *workers) givesUpAfter(failing time.Duration) bool {
	return failing > minRecordTime && (w.queue.working.Err() != nil || failing > w.node.Timeout)
}

// round records what has finished, and starts up to free jobs.
func (w *workers) round(free int) (started int, err error) {
	// A shutdown must not cut this short: it needs the results recorded.
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	membership, err := w.node.LiveMembership(ctx)
	if err != nil {
		return 0, err
	}
	w.followMembership(membership)
	types, release := w.retainTypes()
	defer release()
	w.capacities.keepOnly(types)
	w.capacities.coming = false
	began := time.Now()
	claimed, err := w.recordAndClaim(ctx, w.membership.ID, types, free)
	w.busy = len(claimed) > 0
	w.lastRoundTook = time.Since(began)
	if err != nil {
		if !db.IsUnavailable(err) {
			// A job's outcome must not depend on storing its output.
			for _, a := range w.finished {
				a.result.output = nil
			}
		}
		return 0, err
	}
	for _, a := range claimed {
		w.launch(a)
	}
	return len(claimed), w.pollCancels(ctx)
}

// followMembership makes new attempts end with this membership of the node, or with a shutdown that can wait no longer.
func (w *workers) followMembership(membership node.Membership) {
	if membership == w.membership {
		return
	}
	w.cancelAttempts()
	ctx, cancel := context.WithCancelCause(membership.Context)
	stop := context.AfterFunc(w.queue.working, func() { cancel(errShutdown) })
	w.membership = membership
	w.attemptCtx = ctx
	w.cancelAttempts = func() {
		stop()
		cancel(nil)
	}
}

func (w *workers) launch(a *attempt) {
	ctx, cancel := context.WithCancelCause(w.attemptCtx)
	a.cancel = cancel
	w.running[a.attemptID] = a
	if !w.serving {
		w.startsLeft--
	}
	release := w.node.Actions.Retain(a.def.Action)
	w.goroutines.start(func() {
		a.run(ctx, w.node)
		release()
		cancel(nil)
		w.doneMu.Lock()
		w.done = append(w.done, a)
		w.doneMu.Unlock()
		signal(w.anyDone)
	})
}

// collectDone moves the attempts that have ended from running to finished.
func (w *workers) collectDone() {
	w.doneMu.Lock()
	done := w.done
	w.done = nil
	w.doneMu.Unlock()
	for _, a := range done {
		delete(w.running, a.attemptID)
		w.finished[a.attemptID] = a
		w.dirtyTypes[a.typeID] = true
		w.endedOrdered = w.endedOrdered || len(a.row.OrderKey) > 0
	}
}

// pollCancels stops the running jobs that somebody has cancelled.
func (w *workers) pollCancels(ctx context.Context) error {
	if len(w.running) == 0 || time.Since(w.cancelsPolledAt) < pollInterval {
		return nil
	}
	w.cancelsPolledAt = time.Now()
	claims, err := w.node.DB.ListCancellingClaims(ctx, w.name)
	if err != nil {
		return fmt.Errorf("look for cancelled jobs: %w", err)
	}
	for _, encoded := range claims {
		jobs, err := decodeClaim(encoded)
		if err != nil {
			return err
		}
		for _, job := range jobs {
			if a := w.running[job.attemptID]; a != nil && job.isCancelling() {
				a.cancel(errCancelled)
			}
		}
	}
	return nil
}

// waitForWork returns when there may be something to record or to start.
func (w *workers) waitForWork(ctx context.Context) {
	wait := pollInterval
	if next := min(w.nextDue, w.services.askAgainAt); next < maxDue {
		wait = min(wait, max(timeOf(next).Sub(w.node.DB.Now()), time.Millisecond))
	}
	var stopping <-chan struct{}
	if w.serving {
		stopping = ctx.Done()
	}
	select {
	case <-w.anyDone:
		w.waitForBatch()
	case <-w.capacities.changed:
		w.waitForBatch()
	case <-w.wake:
	case <-stopping:
	case <-time.After(wait):
	}
}

// waitForBatch gives the other running jobs a moment to end too. Quick jobs would
// otherwise split into small batches, each of which costs a whole transaction.
func (w *workers) waitForBatch() {
	timeout := time.After(min(w.lastRoundTook, maxBatchWait))
	w.collectDone()
	for len(w.running) > 0 {
		select {
		case <-w.anyDone:
			w.collectDone()
		case <-timeout:
			return
		}
	}
}
