package main

import (
	"context"
	"fmt"
	"sync/atomic"
)

// A tally counts how often each job was seen. It is safe for concurrent use.
type tally struct {
	seen  []atomic.Int32
	total atomic.Int64
	full  chan struct{}
}

func newTally(jobs int) *tally {
	return &tally{seen: make([]atomic.Int32, jobs), full: make(chan struct{})}
}

func (t *tally) jobs() int { return len(t.seen) }

func (t *tally) add(p payload) {
	t.seen[p.Number].Add(1)
	if t.total.Add(1) == int64(t.jobs()) {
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
