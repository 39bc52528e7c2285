// Package worktime has a timeout that does not count the time spent waiting for a turn.
package worktime

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"
)

type timeoutKey struct{}

// timeout is a context whose timer stands still while something under it waits and no timeout under it runs.
type timeout struct {
	context.Context
	limit time.Duration
	cause error
	// done is not the embedded context's, or derived contexts would take their error from that one.
	done      chan struct{}
	closeDone sync.Once
	// watch is left to the first call of Done, which much quick work never makes.
	watch        sync.Once
	stopWatching func() bool
	outer        *timeout

	// mu is shared with outer, and guards the fields below.
	mu    *sync.Mutex
	timer *time.Timer
	// deadline holds while the timer runs, and left while it is paused.
	deadline time.Time
	left     time.Duration
	// waiting counts the pauses and the paused timeouts under this one, and running the other timeouts.
	waiting, running int
	paused, ended    bool
}

// WithTimeout is context.WithTimeout, except that [Pause] moves its deadline.
func WithTimeout(parent context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return WithTimeoutCause(parent, limit, nil)
}

// WithTimeoutCause is context.WithTimeoutCause, except that [Pause] moves its deadline.
func WithTimeoutCause(parent context.Context, limit time.Duration, cause error) (context.Context, context.CancelFunc) {
	inner, cancel := context.WithCancelCause(parent)
	t := &timeout{
		Context: inner, limit: limit, cause: cmp.Or(cause, context.DeadlineExceeded), done: make(chan struct{}),
		outer: timeoutOf(parent), deadline: time.Now().Add(limit),
	}
	t.timer = time.AfterFunc(limit, func() { cancel(t.cause) })
	if t.outer == nil {
		t.mu = new(sync.Mutex)
	} else {
		t.mu = t.outer.mu
		t.mu.Lock()
		t.outer.count(0, 1)
		t.mu.Unlock()
	}
	return t, func() {
		// After this no call of Done begins to watch, so stopWatching is safe to read.
		t.watch.Do(func() {})
		if t.stopWatching != nil {
			t.stopWatching()
		}
		cancel(nil)
		t.close()
		t.end()
	}
}

// Pause stops the timeouts of ctx until resume is called. One that also covers other work with a timeout goes on.
func Pause(ctx context.Context) (resume func()) {
	t := timeoutOf(ctx)
	if t == nil {
		return func() {}
	}
	add := func(waiting int) {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.count(waiting, 0)
	}
	add(1)
	return sync.OnceFunc(func() { add(-1) })
}

// Restart gives the innermost timeout of ctx its whole time again, for work that has shown that it goes on.
func Restart(ctx context.Context) {
	t := timeoutOf(ctx)
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.left = t.limit
	if !t.paused && !t.ended {
		t.startTimer()
	}
}

func (t *timeout) startTimer() {
	t.timer.Reset(t.left)
	t.deadline = time.Now().Add(t.left)
}

func timeoutOf(ctx context.Context) *timeout {
	t, _ := ctx.Value(timeoutKey{}).(*timeout)
	return t
}

// count changes the counts, and pauses or resumes the timer to match. The caller holds mu.
func (t *timeout) count(waiting, running int) {
	if t == nil || t.ended {
		return
	}
	t.waiting += waiting
	t.running += running
	switch pause := t.waiting > 0 && t.running == 0; {
	case pause && !t.paused:
		t.paused = true
		t.timer.Stop()
		t.left = time.Until(t.deadline)
		t.outer.count(1, -1)
	case !pause && t.paused:
		t.paused = false
		t.startTimer()
		t.outer.count(-1, 1)
	}
}

func (t *timeout) end() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ended {
		return
	}
	t.ended = true
	t.timer.Stop()
	if t.paused {
		t.outer.count(-1, 0)
	} else {
		t.outer.count(0, -1)
	}
}

func (t *timeout) close() { t.closeDone.Do(func() { close(t.done) }) }

func (t *timeout) Done() <-chan struct{} {
	t.watch.Do(func() {
		if t.Err() == nil {
			t.stopWatching = context.AfterFunc(t.Context, t.close)
		}
	})
	return t.done
}

func (t *timeout) Err() error {
	err := t.Context.Err()
	if err == nil {
		return nil
	}
	t.close()
	if errors.Is(context.Cause(t.Context), t.cause) {
		return context.DeadlineExceeded
	}
	return err
}

func (t *timeout) Deadline() (time.Time, bool) {
	t.mu.Lock()
	own := t.deadline
	if t.paused {
		own = time.Now().Add(t.left)
	}
	t.mu.Unlock()
	if outer, ok := t.Context.Deadline(); ok && outer.Before(own) {
		return outer, true
	}
	return own, true
}

func (t *timeout) Value(key any) any {
	if key == (timeoutKey{}) {
		return t
	}
	return t.Context.Value(key)
}

// AfterFunc spares each derived context a goroutine.
func (t *timeout) AfterFunc(f func()) (stop func() bool) { return context.AfterFunc(t.Context, f) }
