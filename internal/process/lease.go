package process

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"
)

// ErrLapsed ends the context of a Lease that was not renewed in time.
var ErrLapsed = errors.New("stopped because its node could not renew its heartbeat: it was cut off from the database, or frozen")

var leaseIDs atomic.Int64

// A Lease lets work go on until a time that its owner keeps moving. When that time passes, its context ends for good. The
// watchdog then sends TERM to the processes under it, and KILL a grace later, also while this process is frozen.
type Lease struct {
	id int64
	// grace is 0 for a lease that never lapses.
	grace time.Duration
	ctx   context.Context
	end   context.CancelCauseFunc
	term  atomic.Pointer[term]

	// mu guards the fields below, and changes of term.
	mu     sync.Mutex
	expiry *time.Timer
	timer  *timer
	// used says that a process has come under the lease since its last renewal.
	used bool
}

// term is the time from one renewal to the next.
type term struct {
	until   time.Time
	renewed chan struct{}
}

// NewLease returns a lease that lapses at until. With no grace it never does, and only keeps work from starting while it is overdue.
func NewLease(until time.Time, grace time.Duration) *Lease {
	l := &Lease{id: leaseIDs.Add(1), grace: grace}
	l.ctx, l.end = context.WithCancelCause(context.Background())
	l.ctx = context.WithValue(l.ctx, leaseKey{}, leased{l, l.end})
	l.term.Store(&term{until: until, renewed: make(chan struct{})})
	l.expiry = time.AfterFunc(time.Until(until), func() { _ = l.Err() })
	return l
}

// Context carries the lease, and ends with it.
func (l *Lease) Context() context.Context { return l.ctx }

// Err says why the lease has ended. It reads the clock, since no timer may have fired yet in a process that has just thawed.
func (l *Lease) Err() error {
	if l.grace > 0 && !time.Now().Before(l.term.Load().until) {
		l.end(ErrLapsed)
	}
	if l.ctx.Err() == nil {
		return nil
	}
	return context.Cause(l.ctx)
}

func (l *Lease) hasLapsed() bool { return l != nil && errors.Is(l.Err(), ErrLapsed) }

// Left is the time until the lease is overdue. It asks the wall clock too, which alone goes on while the host is suspended.
func (l *Lease) Left() time.Duration {
	until := l.term.Load().until
	return min(time.Until(until), time.Until(until.Round(0)))
}

// Renew moves the end of a lease that has not ended to a later time.
func (l *Lease) Renew(until time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	last := l.term.Load()
	if l.Err() != nil || !until.After(last.until) {
		return
	}
	old := l.timer
	l.timer = nil
	if l.used || theWatchdog.watchesUnder(l.id) {
		_ = l.startTimer(until) // the next process or renewal tries again
	}
	l.used = false
	old.stop()
	// The old timer may have fired until now, and whatever it has stopped must find the lease lapsed.
	if l.Err() != nil {
		return
	}
	l.term.Store(&term{until: until, renewed: make(chan struct{})})
	l.expiry.Reset(time.Until(until))
	close(last.renewed)
}

// End ends the lease, unless it has lapsed. Its processes are left to those who wait for them.
func (l *Lease) End(cause error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.hasLapsed() {
		return
	}
	l.end(cause)
	l.expiry.Stop()
	l.timer.stop()
	l.timer = nil
}

// cover makes sure that the watchdog hears of a lapse. It fails if the lease has ended.
func (l *Lease) cover() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.used = true
	if l.timer == nil && l.Err() == nil {
		if err := l.startTimer(l.term.Load().until); err != nil {
			return err
		}
	}
	return l.Err()
}

func (l *Lease) startTimer(until time.Time) (err error) {
	if l.grace > 0 {
		l.timer, err = theWatchdog.startTimer(l.id, until, l.grace)
	}
	return err
}

type leaseKey struct{}

// leased is what a context knows of its lease. cancel ends that context.
type leased struct {
	lease  *Lease
	cancel context.CancelCauseFunc
}

// LeaseOf returns the lease that ctx carries, or nil.
func LeaseOf(ctx context.Context) *Lease {
	under, _ := ctx.Value(leaseKey{}).(leased)
	return under.lease
}

// WithLease returns a context that carries the lease, and that Confirm ends once the lease has.
func WithLease(ctx context.Context, l *Lease) (context.Context, context.CancelCauseFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	return context.WithValue(ctx, leaseKey{}, leased{l, cancel}), cancel
}

// Confirm returns once the lease of ctx is known to hold, or has ended and ended ctx. It waits only for one that is overdue.
func Confirm(ctx context.Context) {
	under, _ := ctx.Value(leaseKey{}).(leased)
	l := under.lease
	for l != nil && ctx.Err() == nil {
		renewed := l.term.Load().renewed
		if err := l.Err(); err != nil {
			under.cancel(err)
			return
		}
		if l.Left() > 0 {
			return
		}
		select {
		case <-renewed:
		case <-l.ctx.Done():
		case <-ctx.Done():
		}
	}
}
