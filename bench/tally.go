package main

import (
	"context"
	"fmt"
	"sync/atomic"
)

// A tally counts how often each job was seen. It is safe for concurrent use.
type tally struct {
	seen []atomic.Int32
	// position has, for each job, the total once it had been seen.
	position []atomic.Int64
	total    atomic.Int64
	full     chan struct{}
}

func newTally(jobs int) *tally {
	return &tally{seen: make([]atomic.Int32, jobs), position: make([]atomic.Int64, jobs), full: make(chan struct{})}
}

func (t *tally) jobs() int { return len(t.seen) }

func (t *tally) add(p payload) {
	t.seen[p.Number].Add(1)
	total := t.total.Add(1)
	t.position[p.Number].Store(total)
	if total == int64(t.jobs()) {
		close(t.full)
	}
}

// wait returns when the total has reached the number of jobs.
func (t *tally) wait(ctx context.Context) error {
	select {
	case <-t.full:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (t *tally) eachOnce(verb string) error {
	for number := range t.seen {
		if times := t.seen[number].Load(); times != 1 {
			return fmt.Errorf("job number %d %s %d times", number, verb, times)
		}
	}
	return nil
}

// inOrder checks that each group of so many neighbouring jobs was seen in the order of their numbers.
func (t *tally) inOrder(groupSize int) error {
	for number := range t.position {
		if number%groupSize > 0 && t.position[number].Load() < t.position[number-1].Load() {
			return fmt.Errorf("job number %d overtook the one before it", number)
		}
	}
	return nil
}
