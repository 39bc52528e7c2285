package db

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/belfry-cron/belfry/internal/worktime"
)

// stallTime is how long a queue of writes may stand still before the database counts as the cause.
const stallTime = 2 * time.Second

// writeQueue makes writes wait here instead of in the pool, which serves its waiters
// in random order. On SQLite a heartbeat then waits for one write, not for all. On
// MySQL one connection stays free for reads, also for those that a transaction waits for.
type writeQueue struct {
	slots chan struct{}
	// answered counts the writes that the database has answered.
	answered atomic.Int64
}

func newWriteQueue(size int) *writeQueue { return &writeQueue{slots: make(chan struct{}, size)} }

// enter waits for a slot. The timeouts of package worktime are paused for as long as the queue moves.
func (q *writeQueue) enter(ctx context.Context) error {
	select {
	case q.slots <- struct{}{}:
		return nil
	default:
	}
	resume := worktime.Pause(ctx)
	defer resume()
	entered := make(chan struct{})
	defer close(entered)
	// Another goroutine watches, since leaving the select would lose the place in the queue.
	go q.callOnStall(entered, resume)
	select {
	case q.slots <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (q *writeQueue) callOnStall(until <-chan struct{}, call func()) {
	for {
		before := q.answered.Load()
		select {
		case <-until:
			return
		case <-time.After(stallTime):
		}
		if q.answered.Load() == before {
			call()
			return
		}
	}
}

func (q *writeQueue) leave(err error) {
	if !IsUnavailable(err) {
		q.answered.Add(1)
	}
	<-q.slots
}
