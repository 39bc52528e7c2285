package admission

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/belfry-cron/belfry/runner/action"
)

const (
	codeTooManyRequests = "http_429"
	// maxHold keeps a mistake, such as a Unix time in retry_in, from stopping a service for years.
	maxHold = 24 * time.Hour
)

// Call is a call that was allowed to start.
type Call struct {
	Work
	Service string
	Number  int64
	// Probe is set if the service was down.
	Probe bool

	downOn      string
	defaultHold time.Duration
}

// Report is what the end of a call says about its service. The zero Report says nothing.
type Report struct {
	// Answered is set if the service is there, whatever it said.
	Answered bool
	// Hold is how long a 429 stops all calls.
	Hold time.Duration
	// Failed is set for a code of down_on, and Error is its text.
	Failed bool
	Error  string
	// Free is set for a failure that costs no attempt.
	Free bool
	// mayProbe is set if another call before the back-off has ended does no harm.
	mayProbe bool
}

// Judge reads the outcome of a call that nobody cancelled. It returns the outcome too, with a 429 turned into Later.
func (c Call) Judge(o action.Outcome) (action.Outcome, Report) {
	has := func(code string) bool { return code != "" && (o.Code == code || o.ReplacedCode == code) }
	switch {
	case o.NotStarted:
		return o, Report{}
	case o.Status != action.Failed:
		return o, Report{Answered: true}
	case has(codeTooManyRequests):
		hold := c.holdAfter(o)
		later := action.Outcome{
			Status: action.Later, Message: o.Message, RetryIn: &hold, NextPayload: o.NextPayload, MaxAttempts: o.MaxAttempts,
		}
		return later, Report{Answered: true, Hold: hold}
	case !slices.ContainsFunc(strings.Split(c.downOn, "\n"), has):
		return o, Report{Answered: true}
	}
	// A call that timed out may have done its work.
	harmless := o.Code != action.CodeTimeout && !o.Permanent
	return o, Report{
		Failed:   true,
		Error:    cmp.Or(o.Message, o.Code),
		Free:     c.Probe && harmless && !c.Last,
		mayProbe: harmless && o.RetryAfter == 0,
	}
}

func (c Call) holdAfter(o action.Outcome) time.Duration {
	asked := o.RetryAfter
	if o.RetryIn != nil {
		asked = max(asked, *o.RetryIn)
	}
	return cmp.Or(min(asked, maxHold), c.defaultHold)
}
