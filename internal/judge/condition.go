package judge

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"sync"
)

// Condition is action.Condition, which converts to it.
type Condition struct {
	Output string
	JSON   json.RawMessage
}

// Validate says why the condition cannot be used.
func (c *Condition) Validate() error {
	_, err := c.compile()
	return err
}

// condition is a Condition at work on one call.
type condition struct {
	pattern        *regexp.Regexp             // or nil
	fields         map[string]json.RawMessage // or nil
	stdout, stderr search
}

// compile returns nil for nil.
func (c *Condition) compile() (*condition, error) {
	if c == nil {
		return nil, nil
	}
	compiled := &condition{}
	if len(c.JSON) > 0 {
		if json.Unmarshal(c.JSON, &compiled.fields) != nil || len(compiled.fields) == 0 {
			return nil, errors.New("json is an object with at least one field, such as {\"success\": true}")
		}
	}
	if c.Output == "" && compiled.fields == nil {
		return nil, errors.New("a condition needs output or json")
	}
	if c.Output == "" {
		return compiled, nil
	}
	var err error
	compiled.pattern, err = compilePattern(c.Output)
	return compiled, err
}

// patterns has each compiled pattern by its text, so that a call compiles none.
var patterns sync.Map

func compilePattern(text string) (*regexp.Regexp, error) {
	if known, ok := patterns.Load(text); ok {
		return known.(*regexp.Regexp), nil
	}
	pattern, err := regexp.Compile("(?m)" + text)
	if err != nil {
		return nil, fmt.Errorf("output is not a regular expression: %w", err)
	}
	patterns.Store(text, pattern)
	return pattern, nil
}

func (c *condition) writeStdout(p []byte) {
	if c != nil && c.pattern != nil {
		c.stdout.write(c.pattern, p)
	}
}

func (c *condition) writeStderr(p []byte) {
	if c != nil && c.pattern != nil {
		c.stderr.write(c.pattern, p)
	}
}

// matchingLine returns a line of the output that the pattern matches. The output must have ended.
func (c *condition) matchingLine() (line string, found bool) {
	if c.pattern == nil {
		return "", false
	}
	if line, found := c.stdout.end(c.pattern); found {
		return line, true
	}
	return c.stderr.end(c.pattern)
}

// hasFields reports whether got has each field of want. An object among them may have more fields, too.
func hasFields(got, want map[string]json.RawMessage) bool {
	for name, wanted := range want {
		value, ok := got[name]
		if !ok || !satisfies(value, wanted) {
			return false
		}
	}
	return true
}

// satisfies compares values, not their spelling: 1.0 is 1, but "1" is not.
func satisfies(got, want json.RawMessage) bool {
	if bytes.Equal(got, want) {
		return true
	}
	switch want[0] {
	case '{':
		return got[0] == '{' && hasFields(decode[map[string]json.RawMessage](got), decode[map[string]json.RawMessage](want))
	case '[':
		return got[0] == '[' && slices.EqualFunc(decode[[]json.RawMessage](got), decode[[]json.RawMessage](want), satisfies)
	case '"':
		return got[0] == '"' && decode[string](got) == decode[string](want)
	}
	a, b := number(got), number(want)
	return a != nil && b != nil && a.Cmp(b) == 0
}

func decode[T any](valid json.RawMessage) (value T) {
	_ = json.Unmarshal(valid, &value) // the caller has checked its kind
	return value
}

// number returns nil for anything else, and for a number too long to be meant as one.
func number(value json.RawMessage) *big.Float {
	const (
		maxDigits = 100
		precision = 512
	)
	if len(value) > maxDigits {
		return nil
	}
	n, _, _ := big.ParseFloat(string(value), 10, precision, big.ToNearestEven)
	return n
}
