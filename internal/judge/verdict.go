package judge

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"

	"github.com/belfry-cron/belfry/internal/redact"
)

// The statuses of a Verdict, spelled as in a result.
const (
	OK      = "ok"
	Skipped = "skipped"
	Failed  = "error"
	Later   = "later"
)

// The codes of failures that only the output shows.
const (
	codeError      = "error"
	codeUnexpected = "unexpected_answer"
	codePHPFatal   = "php_fatal"
)

// maxLabel is the most characters of a code or a reason.
const maxLabel = 64

// Verdict has the fields of action.Outcome that the output decides.
type Verdict struct {
	Status       string
	Permanent    bool
	Code         string
	ReplacedCode string
	Message      string
	Reason       string
	Result       json.RawMessage
	More         bool
	RetryIn      *time.Duration
}

// Failure returns a transient error.
func Failure(code, message string) Verdict {
	return Verdict{Status: Failed, Code: code, Message: message}
}

// Skip returns a skip. A reason that is too long for a label goes into the message.
func Skip(reason, message string) Verdict {
	v := Verdict{Status: Skipped, Reason: label(reason), Message: message}
	if v.Reason != reason {
		v.Message = cmp.Or(message, reason)
	}
	return v
}

// with lets a result change a verdict that so far rests on an exit code or an
// HTTP status. It can turn a success into any other status, but never a
// failure into anything else. errorText is called for a failure whose result has no message.
func (v Verdict) with(r Result, errorText func() string) Verdict {
	status := strings.ToLower(r.Text("status"))
	message := r.Text("message")
	switch {
	case v.Status == Failed || status == Failed:
		if message == "" {
			message = errorText()
		}
		v.Status = Failed
		v.Permanent = v.Permanent || r.IsTrue("permanent")
		own := label(r.Text("code"))
		if own != "" {
			v.ReplacedCode = v.Code
		}
		v.Code = cmp.Or(own, v.Code, codeError)
		v.Message = cmp.Or(message, v.Message, `the result's status is "error"`)
	case status == Skipped:
		v = Skip(r.Text("reason"), message)
	case status == Later:
		v = Skip(r.Text("reason"), message)
		v.Status = Later
	default:
		v.Message = message
		v.More = r.IsTrue("more")
	}
	v.Result = r.JSON
	return v
}

func label(s string) string { return new(redact.Secrets).Summary(s, maxLabel) }
