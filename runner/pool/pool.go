// Package pool keeps processes of the application resident, and gives each one
// call after another, so that a framework boots once and not for every job.
//
// A worker is in one of four states:
//
//	starting ──ready──> idle <──answer/call──> busy
//	    │                │                       │
//	    └────────────────┴──────> stopping <─────┘
//
// pool.go decides which workers exist, worker.go is the life of one process,
// call.go is one call to it, and protocol.go and lines.go are what they say to each other.
package pool

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/belfry-cron/belfry/internal/inuse"
)

// Codes of a call's failure.
const (
	// CodeDown says that no worker could become ready.
	CodeDown = "pool_down"
	// CodeWorkerExit says that the worker ended during the call.
	CodeWorkerExit = "worker_exit"
	// CodeProtocol says that the worker's answer could not be used.
	CodeProtocol = "worker_protocol"
)

const (
	firstBackoff = 250 * time.Millisecond
	maxBackoff   = 30 * time.Second
)

var errClosed = errors.New("the pool is closed")

// Pool is a set of workers, and an [action.Action] that calls one of them. It is safe for concurrent use.
type Pool struct {
	hostHolder //nolint:unused // inuse reaches it through an interface

	options Options
	// running counts the workers whose process has not been waited for.
	running sync.WaitGroup

	mu      sync.Mutex
	workers []*worker
	closed  bool
	// waiting counts the calls that wait for a worker. changed is closed, and replaced, to wake them.
	waiting   int
	changed   chan struct{}
	listeners []chan<- struct{}

	// down is why the last start failed, until a later worker has proved good. While it is set, workers start one at a time.
	down error
	// proven is set once a worker has proved good, until a start fails.
	proven bool
	// failedStarts only grows. Workers that were started together fail as one.
	failedStarts int
	backoff      time.Duration
	nextTry      *time.Timer
}

// hostHolder gives the embedded field a name that is not exported.
type hostHolder = inuse.HostHolder //nolint:unused // as above

// New returns a pool with no worker yet. A runner closes it when no task or job type has it any more.
func New(options Options) (*Pool, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	return &Pool{options: options.withDefaults(), changed: make(chan struct{})}, nil
}

// String names the pool.
func (p *Pool) String() string { return "pool " + p.options.Name }

func (p *Pool) log() *slog.Logger {
	return cmp.Or(p.options.Logger, inuse.HostOf(p).Log).With("pool", p.options.Name)
}

// Replace stops every worker once it has no call in hand, so that later calls run the code that is on disk now.
func (p *Pool) Replace() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.retireAll()
	if p.down != nil {
		p.nextTry.Reset(0)
	}
}

// Close waits for the calls in hand, and then for the workers to exit.
func (p *Pool) Close() error {
	p.mu.Lock()
	p.closed = true
	p.retireAll()
	if p.nextTry != nil {
		p.nextTry.Stop()
	}
	p.mu.Unlock()
	p.running.Wait()
	return nil
}

// Available implements [action.Capacity].
func (p *Pool) Available(wanted int) (ready int, coming bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.down == nil {
		p.grow(p.waiting + wanted)
	}
	replacing := p.down == nil && !p.closed && p.count(Stopping) > 0
	return max(p.count(Idle)-p.waiting, 0), p.count(Starting) > 0 || replacing
}

// Notify implements [action.Capacity].
func (p *Pool) Notify(c chan<- struct{}) (stop func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.listeners = append(p.listeners, c)
	return sync.OnceFunc(func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		i := slices.Index(p.listeners, c)
		p.listeners = slices.Delete(p.listeners, i, i+1)
	})
}

// acquire waits for an idle worker and makes it busy. It gives up when a start
// fails while no other worker is ready. A pool that is down is tried at once, since somebody is waiting.
func (p *Pool) acquire(ctx context.Context, work Work) (*worker, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.waiting++
	defer func() { p.waiting-- }()
	failedBefore := p.failedStarts
	for {
		if w := p.idleWorker(); w != nil {
			w.state = Busy
			w.work = work
			return w, nil
		}
		switch {
		case p.closed:
			return nil, errClosed
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case p.down == nil:
			p.grow(p.waiting)
		case p.count(Busy) > 0:
		case p.failedStarts > failedBefore:
			return nil, p.down
		default:
			p.grow(1)
		}
		changed := p.changed
		p.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
		p.mu.Lock()
	}
}

// idleWorker prefers the oldest, so that those which a burst added become idle for long enough to be stopped.
func (p *Pool) idleWorker() *worker {
	for _, w := range p.workers {
		if w.state == Idle {
			return w
		}
	}
	return nil
}

// release takes a worker back after a call.
func (p *Pool) release(w *worker, answered, retire bool) {
	tooLarge := w.isTooLarge()
	p.mu.Lock()
	defer p.mu.Unlock()
	w.calls++
	w.work = Work{}
	if answered {
		p.noteGoodStart(w)
	}
	w.retired = w.retired || retire || tooLarge || reaches(w.calls, p.options.MaxJobs)
	w.rest()
}

// grow starts workers until wanted are idle or starting, as far as the size allows.
func (p *Pool) grow(wanted int) {
	missing := min(wanted-p.count(Idle)-p.count(Starting), p.options.Size-len(p.workers))
	for ; missing > 0 && !p.closed; missing-- {
		p.add()
	}
}

func (p *Pool) add() {
	w := newWorker(p)
	p.workers = append(p.workers, w)
	p.running.Go(w.run)
}

// remove forgets a worker whose process has ended. startErr is set if it never took a call, and was not told to stop.
func (p *Pool) remove(w *worker, startErr error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.workers = slices.DeleteFunc(p.workers, func(other *worker) bool { return other == w })
	if startErr != nil && !p.closed && w.failedBefore == p.failedStarts {
		p.noteFailedStart(startErr)
	}
	p.announce()
}

func (p *Pool) noteFailedStart(err error) {
	if p.down == nil {
		p.log().Error("the pool cannot start a worker, and keeps trying", "error", err)
	}
	p.down = err
	p.proven = false
	p.failedStarts++
	p.backoff = min(max(2*p.backoff, firstBackoff), maxBackoff)
	if p.nextTry != nil {
		p.nextTry.Stop()
	}
	p.nextTry = time.AfterFunc(p.backoff, p.tryAgain)
}

func (p *Pool) tryAgain() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.down == nil || p.closed {
		return
	}
	if p.count(Starting) == 0 && len(p.workers) < p.options.Size {
		p.add()
	}
	// This worker may be retired before it shows anything.
	p.nextTry.Reset(p.backoff)
}

// noteGoodStart ends an outage, if the worker was started after the last failure.
func (p *Pool) noteGoodStart(w *worker) {
	if w.failedBefore != p.failedStarts {
		return
	}
	p.proven = true
	if p.down == nil {
		return
	}
	p.log().Info("the pool works again")
	p.down = nil
	p.backoff = 0
	p.announce()
}

func (p *Pool) retireAll() {
	for _, w := range p.workers {
		w.retire()
	}
	p.announce()
}

func (p *Pool) count(state State) (n int) {
	for _, w := range p.workers {
		if w.state == state {
			n++
		}
	}
	return n
}

// announce wakes the waiting calls and the listeners.
func (p *Pool) announce() {
	if p.waiting > 0 {
		close(p.changed)
		p.changed = make(chan struct{})
	}
	for _, c := range p.listeners {
		select {
		case c <- struct{}{}:
		default:
		}
	}
}
