package pool

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/belfry-cron/belfry/internal/inuse"
	"github.com/belfry-cron/belfry/internal/process"
	"github.com/belfry-cron/belfry/internal/redact"
)

const (
	// exitTime is how long a worker has to exit after its stdin has ended.
	exitTime = 5 * time.Second
	// provingTime is how long a worker that has not answered yet must stay alive to count as good.
	provingTime = time.Second
	// memoryInterval keeps very short calls from paying for a look at /proc each.
	memoryInterval = 100 * time.Millisecond
	maxErrorText   = 500
)

// A worker is one process, from its start to its exit.
type worker struct {
	pool      *Pool
	startedAt time.Time
	// failedBefore is the pool's failedStarts when this worker was started.
	failedBefore int
	output       *output

	// kill ends the process group.
	alive context.Context
	kill  context.CancelFunc
	// exited is closed once exit is set.
	exited chan struct{}
	exit   exit

	// These are set before the worker is ready.
	process *process.Process
	stdin   *os.File
	// sent counts the bytes that have been written to stdin. sending is held during a write.
	sent    int64
	sending sync.Mutex
	// hasLasted is set once the worker has been ready for provingTime.
	hasLasted atomic.Bool
	// measuredAt belongs to the call in hand.
	measuredAt time.Time

	// The pool's lock guards the rest.
	state State
	work  Work
	calls int
	// retired is set when the worker is to get no further call.
	retired bool
	// expiry retires an idle worker.
	expiry *time.Timer
}

// exit is how a worker's process ended.
type exit struct {
	status string
	// unread counts the bytes that the worker left in its stdin.
	unread int64
	// startErr is set if the worker was of no use.
	startErr error
}

func newWorker(p *Pool) *worker {
	w := &worker{pool: p, startedAt: time.Now(), failedBefore: p.failedStarts, exited: make(chan struct{}), state: Starting}
	w.alive, w.kill = context.WithCancel(context.Background())
	w.output = newOutput(w.noteStrayAnswer)
	return w
}

func (w *worker) run() {
	defer w.kill()
	if err := w.live(); err != nil {
		var secrets redact.Secrets
		secrets.Add(w.pool.options.Hide...)
		text := inuse.HostOf(w.pool).Secrets.Scrub(err.Error())
		w.exit.startErr = errors.New(secrets.Summary(text, maxErrorText))
	}
	w.pool.remove(w, w.exit.startErr)
	close(w.exited)
}

// live returns when the process has ended, with an error if that shows that the pool cannot work.
func (w *worker) live() error {
	// Keeping the reading end shows afterwards whether the worker has read a call.
	unread, stdin, err := os.Pipe()
	if err != nil {
		return err
	}
	defer unread.Close()
	defer stdin.Close()
	p, err := process.Start(w.spec(unread))
	if err != nil {
		return fmt.Errorf("cannot run the command: %w", err)
	}
	w.pool.mu.Lock()
	w.process = p
	w.stdin = stdin
	w.pool.mu.Unlock()

	ended := make(chan struct{})
	go func() {
		state, _ := p.Wait(w.alive) // the state says more
		w.exit.status = state.String()
		close(ended)
	}()
	readyErr := w.awaitReady(ended)
	if readyErr != nil {
		w.kill()
	}
	<-ended
	w.output.end()
	unasked := w.noteExit()
	_ = stdin.Close()
	w.exit.unread, _ = io.Copy(io.Discard, unread)

	switch {
	case readyErr != nil:
		return withErrorText(readyErr.Error(), w.output.bootErrorText())
	case unasked && !w.output.wasReady():
		return withErrorText(fmt.Sprintf("the worker ended (%s) before it was ready", w.exit.status), w.output.bootErrorText())
	case w.bytesSent() == 0 && w.hasLasted.Load():
		// It started well, and something ended it while it was spare.
	case unasked && w.hasReadNothingSince(0):
		return withErrorText(fmt.Sprintf("the worker ended (%s) before it read a call", w.exit.status), w.output.bootErrorText())
	}
	return nil
}

// send writes a call. It returns early if stdin is closed, as it is when the worker ends.
func (w *worker) send(line []byte) {
	w.sending.Lock()
	defer w.sending.Unlock()
	n, _ := w.stdin.Write(line)
	w.sent += int64(n)
}

func (w *worker) bytesSent() int64 {
	w.sending.Lock()
	defer w.sending.Unlock()
	return w.sent
}

// hasReadNothingSince reports whether a worker that has ended left all in its stdin that was sent after the first bytes.
func (w *worker) hasReadNothingSince(first int64) bool { return w.bytesSent()-first <= w.exit.unread }

func withErrorText(what, text string) error {
	if text == "" {
		return errors.New(what)
	}
	return errors.New(what + ": " + text)
}

func (w *worker) spec(stdin *os.File) process.Spec {
	o := w.pool.options
	spec := process.Spec{
		Script: o.Script, Shell: o.Shell, Dir: o.Dir, Hide: o.Hide,
		Stdin: stdin, Stdout: w.output.stdout(), Stderr: w.output.stderr(), EndsGroup: true,
	}
	for name, value := range o.Env {
		spec.Env = append(spec.Env, name+"="+value)
	}
	spec.Env = append(spec.Env, "BELFRY_POOL="+o.Name)
	return spec
}

// awaitReady makes the worker idle once it says that it is ready. It also returns, with no error, if the worker ends first.
func (w *worker) awaitReady(ended <-chan struct{}) error {
	limit := w.pool.options.StartTimeout
	select {
	case <-ended:
		return nil
	case <-time.After(limit):
		return fmt.Errorf(`the worker did not print the line {"ready":%d} within %s`, protocolVersion, limit)
	case version := <-w.output.ready:
		if version != fmt.Sprint(protocolVersion) {
			return fmt.Errorf("the worker speaks version %.20s of the protocol, and Belfry %d", version, protocolVersion)
		}
	}
	w.process.FlushStderr()
	w.pool.mu.Lock()
	defer w.pool.mu.Unlock()
	w.rest()
	time.AfterFunc(provingTime, w.prove)
	return nil
}

func (w *worker) prove() {
	w.pool.mu.Lock()
	defer w.pool.mu.Unlock()
	if w.state == Idle || w.state == Busy {
		w.hasLasted.Store(true)
		w.pool.noteGoodStart(w)
	}
}

// noteExit keeps further calls away, and reports whether the worker ended without being told to.
func (w *worker) noteExit() (unasked bool) {
	w.pool.mu.Lock()
	defer w.pool.mu.Unlock()
	unasked = w.alive.Err() == nil && w.state != Stopping && !w.process.HasLapsed()
	w.state = Stopping
	w.stopExpiry()
	return unasked
}

// rest makes a worker idle, or stops it if its time has come. The pool is locked.
func (w *worker) rest() {
	defer w.pool.announce()
	if w.state == Stopping {
		return
	}
	o := w.pool.options
	age := time.Since(w.startedAt)
	w.state = Idle
	// A worker that boots for longer than its age limit still gets one call.
	if w.retired || w.calls > 0 && reaches(age, o.MaxAge) {
		w.retire()
		return
	}
	left := o.Idle
	if o.MaxAge > age && (left < 0 || o.MaxAge-age < left) {
		left = o.MaxAge - age
	}
	switch {
	case left < 0:
	case w.expiry == nil:
		w.expiry = time.AfterFunc(left, w.expire)
	default:
		w.expiry.Reset(left)
	}
}

func (w *worker) expire() {
	w.pool.mu.Lock()
	defer w.pool.mu.Unlock()
	if w.state == Idle {
		w.retire()
	}
}

// retire stops a worker now or, if it is busy, after its call. The pool is locked.
func (w *worker) retire() {
	w.retired = true
	switch w.state {
	case Starting:
		w.kill()
	case Idle:
		_ = w.stdin.Close()
		w.stopExpiry()
		w.expiry = time.AfterFunc(exitTime, w.kill)
	case Busy, Stopping:
		return
	}
	w.state = Stopping
}

func (w *worker) stopExpiry() {
	if w.expiry != nil {
		w.expiry.Stop()
	}
}

// noteStrayAnswer retires a worker that answered a call which it does not have.
func (w *worker) noteStrayAnswer() {
	w.pool.mu.Lock()
	defer w.pool.mu.Unlock()
	if !w.retired && w.state != Starting {
		w.pool.log().Warn("a worker answered twice or for another call, and is replaced", "pid", w.process.ID())
		w.retire()
	}
}

func (w *worker) isTooLarge() bool {
	limit := w.pool.options.MaxMemory
	if limit < 0 || time.Since(w.measuredAt) < memoryInterval {
		return false
	}
	w.measuredAt = time.Now()
	return w.process.Resident() > limit
}
