package job

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/node"
)

const (
	// pollInterval is how soon a node sees what other processes have queued or cancelled.
	pollInterval = 250 * time.Millisecond
	// servedInterval is how often a crew tells which types it has.
	servedInterval = time.Minute
	// maxGather is the longest that a finished job waits for others to share its transaction.
	maxGather = 5 * time.Millisecond
	// lastChance is the least time for which a crew that is ending tries to record its outcomes.
	lastChance = 10 * time.Second
)

// crew is a number of workers that claim and record together. One goroutine
// talks to the database for them, and whatever finishes meanwhile goes into
// its next transaction, so batches grow with the load.
type crew struct {
	*Queue
	name string
	size int
	// budget is how many more jobs may start. A resident crew has no end of it.
	budget   int
	resident bool
	// forOwn makes it work Belfry's own types, and no others.
	forOwn bool

	running, finished map[ticket]*attempt
	// touched has the types whose claim the next exchange must look at.
	touched map[int64]bool
	nextDue int64
	polled  time.Time
	// exchangeTook is how long the last exchange took.
	exchangeTook time.Duration

	// work is the context of attempts in the node's current life.
	life    node.Life
	work    context.Context
	endWork func()

	doneMu  sync.Mutex
	done    []*attempt
	anyDone chan struct{}
}

// run works until open has ended, or a crew that is not resident has nothing
// to start, and then until every outcome is recorded.
func (c *crew) run(open context.Context) error {
	defer func() { c.endWork() }()
	var failingSince time.Time
	for {
		c.collect()
		free := min(c.size-len(c.running), c.budget)
		if open.Err() != nil || c.open.Err() != nil {
			free, c.resident = 0, false
		}
		started, err := c.round(free)
		switch {
		case err == nil:
			failingSince = time.Time{}
		case failingSince.IsZero():
			failingSince = time.Now()
			c.node.Log.Error("the workers cannot use the database, and keep trying", "error", err)
		}
		if !c.resident && len(c.running) == 0 && started == 0 {
			if err == nil || len(c.touched) == 0 || time.Since(failingSince) > lastChance && (c.working.Err() != nil || time.Since(failingSince) > c.node.Timeout) {
				return err
			}
		}
		c.rest(open, err != nil)
	}
}

// round is one exchange, and the start of what it claimed.
func (c *crew) round(free int) (started int, err error) {
	// Not cut short by a shutdown, which needs the outcomes more than ever.
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	c.follow(c.node.Life())
	began := time.Now()
	claimed, err := c.exchange(ctx, c.life, free)
	c.exchangeTook = time.Since(began)
	if err != nil {
		if !db.IsUnavailable(err) {
			// An outcome never depends on storing its output.
			for _, a := range c.finished {
				a.verdict.output = nil
			}
		}
		return 0, err
	}
	for _, a := range claimed {
		c.start(a)
	}
	return len(claimed), c.hearCancels(ctx)
}

// follow makes new attempts end with this life of the node, or with a shutdown that can wait no longer.
func (c *crew) follow(life node.Life) {
	if life.ID == c.life.ID {
		return
	}
	c.endWork()
	work, cancel := context.WithCancelCause(life.Context)
	stop := context.AfterFunc(c.working, func() { cancel(errShutdown) })
	c.life, c.work, c.endWork = life, work, func() { stop(); cancel(nil) }
}

func (c *crew) start(a *attempt) {
	var ctx context.Context
	ctx, a.cancel = context.WithCancelCause(c.work)
	c.running[a.ticket] = a
	if !c.resident {
		c.budget--
	}
	go func() {
		a.do(ctx, c.node)
		a.cancel(nil)
		c.doneMu.Lock()
		c.done = append(c.done, a)
		c.doneMu.Unlock()
		signal(c.anyDone)
	}()
}

func (c *crew) collect() {
	c.doneMu.Lock()
	done := c.done
	c.done = nil
	c.doneMu.Unlock()
	for _, a := range done {
		delete(c.running, a.ticket)
		c.finished[a.ticket], c.touched[a.typeID] = a, true
	}
}

func (c *crew) hearCancels(ctx context.Context) error {
	if len(c.running) == 0 || time.Since(c.polled) < pollInterval {
		return nil
	}
	c.polled = time.Now()
	claims, err := c.node.DB.ListCancellingClaims(ctx, c.name)
	if err != nil {
		return fmt.Errorf("look for cancelled jobs: %w", err)
	}
	for _, jobs := range claims {
		entries, err := entriesOf(jobs)
		if err != nil {
			return err
		}
		for _, e := range entries {
			if a := c.running[e.ticket]; a != nil && e.flags&cancelling != 0 {
				a.cancel(errCancelled)
			}
		}
	}
	return nil
}

// rest waits until there may be something to record or to start.
func (c *crew) rest(open context.Context, failed bool) {
	if failed {
		time.Sleep(pollInterval)
		return
	}
	wait := pollInterval
	if c.nextDue < maxDue {
		wait = min(wait, max(timeOf(c.nextDue).Sub(c.node.DB.Now()), time.Millisecond))
	}
	var closing <-chan struct{}
	if c.resident {
		closing = open.Done()
	}
	wake := c.wake
	if c.forOwn {
		wake = c.wakeOwn
	}
	select {
	case <-c.anyDone:
		c.gather()
	case <-wake:
	case <-closing:
	case <-time.After(wait):
	}
}

// gather gives the other running jobs a moment to end too. Quick jobs would
// otherwise split into small batches, each of which costs a whole transaction.
func (c *crew) gather() {
	moment := time.After(min(c.exchangeTook/2, maxGather))
	for c.collect(); len(c.running) > 0; c.collect() {
		select {
		case <-c.anyDone:
		case <-moment:
			return
		}
	}
}
