package task

import (
	"context"
	"sync"
)

// Ticket follows a request. The contexts of its methods bound only the wait:
// the run goes on without its caller.
type Ticket struct {
	started, ended answer
	// wanted ends with Cancel.
	wanted context.Context
	cancel context.CancelCauseFunc
}

// answer is set once and read by any number of callers.
type answer struct {
	once  sync.Once
	given chan struct{}
	run   Run
	err   error
}

func newTicket() *Ticket {
	t := &Ticket{started: answer{given: make(chan struct{})}, ended: answer{given: make(chan struct{})}}
	t.wanted, t.cancel = context.WithCancelCause(context.Background())
	return t
}

// Cancel stops the request's run, and any days behind it. It does not wait for the end.
func (t *Ticket) Cancel(who string) { t.cancel(cancelledBy(who)) }

// Started waits until the run is running, or was skipped.
func (t *Ticket) Started(ctx context.Context) (Run, error) { return t.started.await(ctx) }

// Wait waits until the run has ended and its lock is free. An action that
// failed is a Run with that status; an error means that nothing ran,
// or that a request of several days stopped between two.
func (t *Ticket) Wait(ctx context.Context) (Run, error) { return t.ended.await(ctx) }

func (t *Ticket) hasEnded() bool { return t.ended.isGiven() }

func (a *answer) isGiven() bool {
	select {
	case <-a.given:
		return true
	default:
		return false
	}
}

func (t *Ticket) end(run Run, err error) {
	t.started.give(run, err)
	t.ended.give(run, err)
}

func (a *answer) give(run Run, err error) {
	a.once.Do(func() {
		a.run, a.err = run, err
		close(a.given)
	})
}

func (a *answer) await(ctx context.Context) (Run, error) {
	select {
	case <-a.given:
	case <-ctx.Done():
	}
	// An answer that is there wins over a context that has ended.
	select {
	case <-a.given:
		return a.run, a.err
	default:
		return Run{}, ctx.Err()
	}
}
