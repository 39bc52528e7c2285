// Package judge decides from an action's output whether it did its work: it
// finds the result, applies ok_if and error_if, and picks the error's text. It
// keeps a few MiB, however much is printed.
package judge

import (
	"cmp"
	"fmt"
	"io"
	"sync"

	"github.com/belfry-cron/belfry/internal/errortext"
)

// Judge follows the output of one call. Write to Stdout and Stderr, also at the
// same time, and when both have ended ask for one verdict.
type Judge struct {
	okIf, errorIf *condition

	mu     sync.Mutex
	output io.Writer
	stdout stdoutTail
	stderr window
	// earlierError is the last line of stderr before its window, for when a long progress bar fills that.
	earlierError string
}

// New returns a Judge that copies both streams to output. Either condition may be nil.
func New(output io.Writer, okIf, errorIf *Condition) (*Judge, error) {
	j := &Judge{output: output}
	var err error
	if j.okIf, err = okIf.compile(); err != nil {
		return nil, fmt.Errorf("ok_if: %w", err)
	}
	if j.errorIf, err = errorIf.compile(); err != nil {
		return nil, fmt.Errorf("error_if: %w", err)
	}
	return j, nil
}

// stream never fails, because a verdict must not depend on keeping the output.
type stream struct {
	judge  *Judge
	follow func(*Judge, []byte)
}

func (s stream) Write(p []byte) (int, error) {
	s.judge.mu.Lock()
	defer s.judge.mu.Unlock()
	_, _ = s.judge.output.Write(p)
	s.follow(s.judge, p)
	return len(p), nil
}

// Stdout takes standard output.
func (j *Judge) Stdout() io.Writer { return stream{j, (*Judge).followStdout} }

// Body takes the body of an HTTP answer, in place of both streams.
func (j *Judge) Body() io.Writer {
	j.stdout.isPage = true
	return j.Stdout()
}

// Stderr takes standard error.
func (j *Judge) Stderr() io.Writer { return stream{j, (*Judge).followStderr} }

func (j *Judge) followStdout(p []byte) {
	j.stdout.write(p)
	j.okIf.writeStdout(p)
	j.errorIf.writeStdout(p)
}

func (j *Judge) followStderr(p []byte) {
	j.stderr.write(p, errortext.Scope/2, func(leaving int) {
		j.earlierError = cmp.Or(errortext.LastLine(j.stderr.text[:leaving]), j.earlierError)
	})
	j.okIf.writeStderr(p)
	j.errorIf.writeStderr(p)
}

// ErrorText returns the line that says what went wrong, or nothing.
func (j *Judge) ErrorText() string { return j.errorTextOf(j.stdout.text) }

func (j *Judge) errorTextOf(stdout []byte) string {
	return cmp.Or(errortext.Pick(j.stderr.text, stdout), j.earlierError)
}

// Command judges a command whose exit code gave the verdict exited. Its result ends its stdout.
func (j *Judge) Command(exited Verdict) Verdict {
	result, before := j.stdout.result()
	return j.decide(exited, result, func() string {
		text := j.errorTextOf(before)
		if text != "" || exited.Status == OK || result.exists() {
			return text
		}
		// Many scripts print their error on stdout, but the line may as well be the last thing that worked.
		if line := errortext.LastLine(before); line != "" {
			return exited.Message + "; last output: " + line
		}
		return ""
	})
}

// Answer judges a call whose result came apart from its output.
func (j *Judge) Answer(result Result) Verdict {
	return j.decide(Verdict{Status: OK}, result, j.ErrorText)
}

// HTTP judges an answer whose status gave the verdict answered. Its result ends its body.
func (j *Judge) HTTP(answered Verdict) Verdict {
	result, before := j.stdout.result()
	if answered.Status == OK && !result.exists() {
		if text := j.stdout.phpFatal(); text != "" && (j.okIf == nil || j.unmet(result) != "") {
			return Failure(codePHPFatal, text)
		}
	}
	return j.decide(answered, result, func() string { return errortext.Report(before) })
}

func (j *Judge) decide(ended Verdict, result Result, errorText func() string) Verdict {
	if result.exists() && result.JSON == nil {
		_, _ = fmt.Fprint(j.output, "\n[belfry: the result is over 1 MiB and was not kept]\n")
	}
	v := ended.with(result, errorText)
	if v.Status == OK {
		if text := cmp.Or(j.forbidden(result), j.unmet(result)); text != "" {
			v = Failure(codeUnexpected, text)
			v.Result = result.JSON
			v.Permanent = result.IsTrue("permanent")
		} else if j.okIf == nil && result.saysFailed() {
			// An ok_if overrules this, since the status may be that of something which the action has looked up.
			v = Failure("", fmt.Sprintf("the result's status is %q", result.Text("status"))).with(result, errorText)
		}
	}
	var err error
	if v.RetryIn, err = result.Duration("retry_in"); err != nil {
		_, _ = fmt.Fprintf(j.output, "\n[belfry: %v]\n", err)
	}
	return v
}
