package judge

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/belfry-cron/belfry/internal/duration"
)

// MaxResult is the size of the largest result that is kept.
const MaxResult = 1 << 20

// blanks are white space, and the BOM that a PHP file saved with one prints.
const blanks = " \t\r\n\uFEFF"

// Result is the JSON object with which an action answers. The zero Result stands for none.
type Result struct {
	// JSON is compact. It is nil for a result over MaxResult.
	JSON json.RawMessage
	// Fields has, of a longer result, at least those within MaxResult of either
	// end: a long answer with "status": "error" is not a success.
	Fields map[string]json.RawMessage
}

// ParseResult returns the zero Result if text is not one JSON object.
func ParseResult(text []byte) Result {
	text = bytes.Trim(text, blanks)
	if !bytes.HasPrefix(text, []byte("{")) {
		return Result{}
	}
	var compact bytes.Buffer
	if json.Compact(&compact, bytes.ToValidUTF8(text, []byte("\uFFFD"))) != nil {
		return Result{}
	}
	r := Result{JSON: compact.Bytes()}
	if json.Unmarshal(r.JSON, &r.Fields) != nil {
		return Result{}
	}
	if len(text) > MaxResult {
		r.JSON = nil
	}
	return r
}

// parseStart reads the start of an object that goes on after text.
func parseStart(text []byte) Result {
	dec := json.NewDecoder(bytes.NewReader(text))
	if open, err := dec.Token(); err != nil || open != json.Delim('{') {
		return Result{}
	}
	fields := map[string]json.RawMessage{}
	for {
		name, value, err := nextField(dec)
		switch {
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			return Result{Fields: fields}
		case err != nil:
			return Result{}
		}
		fields[name] = value
	}
}

var errObjectEnded = errors.New("the object has ended")

func nextField(dec *json.Decoder) (name string, value json.RawMessage, err error) {
	key, err := dec.Token()
	if err != nil {
		return "", nil, err
	}
	name, ok := key.(string)
	if !ok {
		return "", nil, errObjectEnded
	}
	err = dec.Decode(&value)
	return name, value, err
}

func (r Result) exists() bool { return r.Fields != nil }

// Text returns a string field's content, and any other value as it is written:
// applications answer with "code": 42, or a list as the message.
func (r Result) Text(name string) string {
	value, ok := r.Fields[name]
	if !ok {
		return ""
	}
	var s string
	if json.Unmarshal(value, &s) == nil {
		return strings.TrimSpace(s)
	}
	return string(value)
}

// failureWords are the statuses with which applications mean "error".
var failureWords = []string{"failed", "fail", "failure", "errored", "fatal"}

func (r Result) saysFailed() bool {
	return slices.Contains(failureWords, strings.ToLower(r.Text("status")))
}

// IsTrue reports whether a field is true.
func (r Result) IsTrue(name string) bool { return string(r.Fields[name]) == "true" }

// maxDuration keeps a due time within what the tables hold.
const maxDuration = 10 * 365 * 24 * time.Hour

// Duration reads a field that is seconds or a text such as "30s". It is nil for a field that is missing or null.
func (r Result) Duration(name string) (*time.Duration, error) {
	text := r.Text(name)
	if text == "" {
		return nil, nil
	}
	if seconds, err := strconv.ParseFloat(text, 64); err == nil && seconds >= 0 {
		return new(time.Duration(min(seconds, maxDuration.Seconds()) * float64(time.Second))), nil
	}
	if length, ok := duration.Parse(text); ok {
		return new(min(length, maxDuration)), nil
	}
	return nil, fmt.Errorf("%s was ignored: %.40q is neither seconds nor a duration such as 30s", name, text)
}
