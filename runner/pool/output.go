package pool

import (
	"io"
	"sync"

	"github.com/belfry-cron/belfry/internal/judge"
)

// output routes what a worker prints: to its boot until the first call, then
// to the call in hand. What it prints between calls belongs to none, and is dropped.
type output struct {
	// ready gets the version in the worker's first ready line.
	ready         chan string
	onStrayAnswer func()

	mu    sync.Mutex
	lines lineSplitter
	// boot is nil once a call has been answered.
	boot     *judge.Judge
	sawReady bool
	call     *call
	stray    bool
}

func newOutput(onStrayAnswer func()) *output {
	o := &output{ready: make(chan string, 1), onStrayAnswer: onStrayAnswer}
	o.boot, _ = judge.New(io.Discard, nil, nil) // only a condition can be invalid
	o.lines = lineSplitter{object: o.takeObject, plain: o.takePlain}
	return o
}

type writerFunc func([]byte)

func (f writerFunc) Write(p []byte) (int, error) {
	f(p)
	return len(p), nil
}

func (o *output) stdout() io.Writer {
	return writerFunc(func(p []byte) {
		o.mu.Lock()
		o.lines.write(p)
		stray := o.stray
		o.mu.Unlock()
		// Outside the lock, since it takes the pool's.
		if stray {
			o.onStrayAnswer()
		}
	})
}

func (o *output) stderr() io.Writer {
	return writerFunc(func(p []byte) {
		o.mu.Lock()
		defer o.mu.Unlock()
		if o.call != nil {
			_, _ = o.call.judge.Stderr().Write(p)
		}
		if o.boot != nil {
			_, _ = o.boot.Stderr().Write(p)
		}
	})
}

func (o *output) takePlain(text []byte) {
	if o.call != nil && !o.call.isAnswered() {
		o.call.takePlain(text)
	}
	if o.boot != nil {
		_, _ = o.boot.Stdout().Write(text)
	}
}

func (o *output) takeObject(line []byte) (isMessage bool) {
	m, ok := parseMessage(line)
	switch {
	case !ok:
		return false
	case !o.sawReady && m.has("ready"):
		o.sawReady = true
		o.ready <- string(m.own.Fields["ready"])
		return true
	case !o.sawReady:
	case o.call != nil && !o.call.isAnswered() && o.call.takeMessage(m):
		return true
	case m.has("answer"):
		o.stray = true
		if o.call != nil && !o.call.isAnswered() {
			o.call.suspect("it answered for another call")
		}
	}
	return false
}

// begin routes the output to c until end is called.
func (o *output) begin(c *call) (end func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.call = c
	return func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		o.call = nil
		if c.isAnswered() {
			o.boot = nil
		}
	}
}

// end takes the last line of a worker that has ended.
func (o *output) end() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.lines.held) > 0 {
		o.lines.endLine()
	}
}

func (o *output) wasReady() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.sawReady
}

func (o *output) bootErrorText() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.boot == nil {
		return ""
	}
	return o.boot.ErrorText()
}
