package action

import (
	"encoding/json"
	"io"

	"github.com/belfry-cron/belfry/internal/judge"
)

// Condition describes an action's output, for OKIf and ErrorIf. It needs at least one of its fields.
type Condition struct {
	// Output is an RE2 expression, in which ^ and $ match at lines. It is sought in
	// all of stdout and stderr, or of the HTTP body, with colours removed.
	Output string
	// JSON is an object with fields that the result must have, such as {"success": true}.
	JSON json.RawMessage
}

// Validate says why the condition cannot be used.
func (c *Condition) Validate() error { return (*judge.Condition)(c).Validate() }

func newJudge(output io.Writer, okIf, errorIf *Condition) (*judge.Judge, error) {
	return judge.New(output, (*judge.Condition)(okIf), (*judge.Condition)(errorIf))
}

func outcomeOf(v judge.Verdict) Outcome {
	return Outcome{
		Status:       Status(v.Status),
		Permanent:    v.Permanent,
		Code:         v.Code,
		ReplacedCode: v.ReplacedCode,
		Message:      v.Message,
		Reason:       v.Reason,
		Result:       v.Result,
		More:         v.More,
		RetryIn:      v.RetryIn,
	}
}
