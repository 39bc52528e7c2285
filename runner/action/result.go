package action

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/belfry-cron/belfry/internal/redact"
)

const (
	maxResult = 1 << 20
	maxLabel  = 64 // characters of a code or a reason
)

// withResult lets text, if it is a JSON object, change an outcome that
// so far rests on an exit code or an HTTP status. A result can turn a success
// into a skip or a failure, but never a failure into anything else. errorText
// is the error text to use when the result has none.
func (o Outcome) withResult(text []byte, errorText string) Outcome {
	var fields map[string]json.RawMessage
	text = trim(text)
	if bytes.HasPrefix(text, []byte("{")) {
		text = bytes.ToValidUTF8(text, []byte("\uFFFD"))
		var compact bytes.Buffer
		if json.Compact(&compact, text) == nil && json.Unmarshal(compact.Bytes(), &fields) == nil {
			o.Result = compact.Bytes()
		}
	}
	return o.withFields(fields, errorText)
}

// withOversizedResult is for a text of which only head was kept. It is not
// stored, but the fields that fit still count: a long answer that begins with
// "status": "error" is not a success.
func (o Outcome) withOversizedResult(head []byte, errorText string, output io.Writer) Outcome {
	dec := json.NewDecoder(bytes.NewReader(trim(head)))
	if open, err := dec.Token(); err != nil || open != json.Delim('{') {
		return o.withFields(nil, errorText)
	}
	_, _ = fmt.Fprint(output, "\n[belfry: the result is over 1 MiB and was not kept]\n")
	fields := map[string]json.RawMessage{}
	for {
		name, value, ok := nextField(dec)
		if !ok {
			return o.withFields(fields, errorText)
		}
		fields[name] = value
	}
}

// nextField reads on in a JSON object whose opening brace is behind dec.
func nextField(dec *json.Decoder) (name string, value json.RawMessage, ok bool) {
	key, err := dec.Token()
	name, ok = key.(string)
	if err != nil || !ok || dec.Decode(&value) != nil {
		return "", nil, false
	}
	return name, value, true
}

func (o Outcome) withFields(fields map[string]json.RawMessage, errorText string) Outcome {
	status := Status(strings.ToLower(asText(fields["status"])))
	message := asText(fields["message"])
	switch {
	case o.Status == Failed || status == Failed:
		o.Status = Failed
		o.Permanent = o.Permanent || string(fields["permanent"]) == "true"
		o.Code = cmp.Or(label(asText(fields["code"])), o.Code, CodeError)
		o.Message = cmp.Or(message, errorText, o.Message, `the result's status is "error"`)
	case status == Skipped:
		skip := skipped(asText(fields["reason"]), message)
		o.Status = Skipped
		o.Reason = skip.Reason
		o.Message = skip.Message
	default:
		o.Message = message
		o.More = string(fields["more"]) == "true"
	}
	return o
}

// skipped moves a reason that is too long for a label into the message.
func skipped(reason, message string) Outcome {
	o := Outcome{Status: Skipped, Reason: label(reason), Message: message}
	if o.Reason != reason {
		o.Message = cmp.Or(message, reason)
	}
	return o
}

// asText returns a JSON string's content, and any other value as it is
// written: applications answer with "code": 42, or a list as the message.
func asText(value json.RawMessage) string {
	var s string
	if json.Unmarshal(value, &s) == nil {
		return strings.TrimSpace(s)
	}
	return string(value)
}

func label(s string) string { return new(redact.Secrets).Summary(s, maxLabel) }

// trim drops white space, and the BOM that a PHP file saved with one prints.
func trim(text []byte) []byte { return bytes.Trim(text, " \t\r\n\uFEFF") }
