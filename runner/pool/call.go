package pool

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"regexp"
	"strconv"
	"time"

	"github.com/belfry-cron/belfry/internal/judge"
	"github.com/belfry-cron/belfry/runner/action"
)

// A call is one input on its way to a worker, and what comes back. The worker's output sets its fields, under its own lock.
type call struct {
	id    string
	judge *judge.Judge

	// answered is closed once answer is set.
	answered chan struct{}
	answer   message
	// timeout gets the one that the worker asks for.
	timeout     chan time.Duration
	sawLimits   bool
	maxAttempts int

	// suspected is closed once fault says how the worker has broken the protocol.
	suspected chan struct{}
	fault     string
	// recent is the end of the plain output, in which a misplaced answer may have begun.
	recent []byte
}

func newCall(j *judge.Judge) *call {
	return &call{
		id:        rand.Text(),
		judge:     j,
		answered:  make(chan struct{}),
		timeout:   make(chan time.Duration, 1),
		suspected: make(chan struct{}),
	}
}

func (c *call) isAnswered() bool {
	select {
	case <-c.answered:
		return true
	default:
		return false
	}
}

// takeMessage reports whether the message was for this call.
func (c *call) takeMessage(m message) bool {
	switch {
	case m.own.Text("answer") == c.id:
		c.answer = m
		close(c.answered)
	case m.own.Text("limits") == c.id && !c.sawLimits:
		c.sawLimits = true
		limits := m.result()
		c.maxAttempts, _ = strconv.Atoi(limits.Text("max_attempts"))
		if timeout, _ := limits.Duration("timeout"); timeout != nil {
			c.timeout <- *timeout
		}
	default:
		return false
	}
	return true
}

var answerField = regexp.MustCompile(`["']answer["']\s*:\s*["'](\w+)`)

func (c *call) takePlain(text []byte) {
	_, _ = c.judge.Stdout().Write(text)
	c.recent = append(c.recent, text...)
	if bytes.Contains(c.recent, []byte(c.id)) {
		for _, match := range answerField.FindAllSubmatch(c.recent, -1) {
			if string(match[1]) == c.id {
				c.suspect("its answer was not one JSON object of at most 4 MiB on a line of its own")
			}
		}
	}
	const longestField = 64
	c.recent = append(c.recent[:0], c.recent[max(0, len(c.recent)-longestField):]...)
}

func (c *call) suspect(fault string) {
	if c.fault == "" {
		c.fault = fault
		close(c.suspected)
	}
}

// ending is how the wait for an answer ended.
type ending struct {
	timedOutAfter time.Duration
	// unread is set if the worker has ended without reading any of the call.
	unread bool
}

// send gives the call to a worker. It returns once the worker has answered, or has ended with its process group.
func (c *call) send(ctx context.Context, w *worker, line []byte, timeout time.Duration) (e ending) {
	defer w.output.begin(c)()
	sentBefore := w.bytesSent()
	sent := make(chan struct{})
	go func() {
		w.send(line)
		close(sent)
	}()

	suspected := c.suspected
	expired := after(timeout)
	for {
		select {
		case <-c.answered:
			select {
			case <-sent:
			case <-time.After(exitTime):
				// It has answered without reading all of the call, and would take the rest for the next one.
				w.kill()
				<-w.exited
			}
			w.process.FlushStderr()
			return e
		case timeout = <-c.timeout:
			expired = after(timeout)
			continue
		case <-suspected:
			// A worker that is still at work will answer and exit. One that waits for the next call exits at once.
			suspected = nil
			go w.endInputAfter(sent)
			continue
		case <-expired:
			e.timedOutAfter = timeout
		case <-ctx.Done():
		case <-w.exited:
		}
		w.kill()
		<-w.exited
		e.unread = w.hasReadNothingSince(sentBefore)
		return e
	}
}

func (w *worker) endInputAfter(sent <-chan struct{}) {
	<-sent
	_ = w.stdin.Close()
}

// after never fires for a timeout that is not positive.
func after(timeout time.Duration) <-chan time.Time {
	if timeout <= 0 {
		return nil
	}
	return time.After(timeout)
}

func (c *call) outcome(e ending, w *worker) action.Outcome {
	out := action.Outcome{Status: action.Failed}
	switch {
	case c.isAnswered():
		out = c.answerOutcome()
	case e.timedOutAfter > 0:
		out.Code = action.CodeTimeout
		out.Message = "timed out after " + e.timedOutAfter.String()
		if e.unread {
			out.Message += ": the worker never read the call"
		} else if c.fault != "" {
			out.Message += ": the worker broke the protocol: " + c.fault
		}
	case c.fault != "":
		out.Code = CodeProtocol
		out.Message = "the worker broke the protocol: " + c.fault
	default:
		out.Code = CodeWorkerExit
		out.Message = cmp.Or(c.judge.ErrorText(), fmt.Sprintf("the worker ended (%s) without an answer", w.exit.status))
	}
	out.MaxAttempts = c.maxAttempts
	return out
}

func (c *call) answerOutcome() action.Outcome {
	v := c.judge.Answer(c.answer.result())
	out := action.Outcome{
		Status:      action.Status(v.Status),
		Permanent:   v.Permanent,
		Code:        v.Code,
		Message:     v.Message,
		Reason:      v.Reason,
		Result:      v.Result,
		More:        v.More,
		RetryIn:     v.RetryIn,
		UsesAttempt: c.answer.own.IsTrue("uses_attempt"),
	}
	next := c.answer.own.Fields["next_payload"]
	if next == nil || string(next) == "null" || out.Status != action.Failed && out.Status != action.Later {
		return out
	}
	out.NextPayload = bytes.ToValidUTF8(next, []byte("\uFFFD"))
	return out
}
