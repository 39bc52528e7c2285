// Package turns lets a changing number of callers go at a time, in the order in which they came.
package turns

import (
	"container/list"
	"context"
	"sync"

	"github.com/belfry-cron/belfry/internal/worktime"
)

// Queue hands out turns. The zero Queue has none until it is resized.
type Queue struct {
	mu          sync.Mutex
	size, taken int
	// waiters holds a chan struct{} for each, which is closed when it has its turn.
	waiters list.List
}

// Resize sets how many turns there are. Those that are taken stay so.
func (q *Queue) Resize(size int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.size = size
	q.admit()
}

// Take waits for a turn, with the timeouts of package worktime paused.
func (q *Queue) Take(ctx context.Context) error { return q.take(ctx, q.waiters.PushBack) }

// TakeNext is Take ahead of all who wait.
func (q *Queue) TakeNext(ctx context.Context) error { return q.take(ctx, q.waiters.PushFront) }

func (q *Queue) take(ctx context.Context, join func(any) *list.Element) error {
	if q.TryTake() {
		return nil
	}
	defer worktime.Pause(ctx)()
	admitted := make(chan struct{})
	q.mu.Lock()
	waiter := join(admitted)
	q.admit()
	q.mu.Unlock()
	select {
	case <-admitted:
		return nil
	case <-ctx.Done():
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	select {
	case <-admitted:
		q.taken--
		q.admit()
	default:
		q.waiters.Remove(waiter)
	}
	return ctx.Err()
}

// TryTake takes a turn if one is free.
func (q *Queue) TryTake() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.taken >= q.size {
		return false
	}
	q.taken++
	return true
}

// Return ends a turn.
func (q *Queue) Return() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.taken--
	q.admit()
}

func (q *Queue) admit() {
	for q.taken < q.size && q.waiters.Len() > 0 {
		q.taken++
		close(q.waiters.Remove(q.waiters.Front()).(chan struct{}))
	}
}

// Use is a Queue's state at one moment.
type Use struct{ Size, Taken, Waiting int }

// Use returns the state now.
func (q *Queue) Use() Use {
	q.mu.Lock()
	defer q.mu.Unlock()
	return Use{Size: q.size, Taken: q.taken, Waiting: q.waiters.Len()}
}
