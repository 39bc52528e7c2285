package config

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/belfry-cron/belfry/internal/duration"
	"github.com/belfry-cron/belfry/runner/action"
)

// value is a node of the file together with the file, key and line that a fault in
// it is reported under. A method that meets a fault records it and returns zero.
type value struct {
	r    *reader
	file *file
	node *yaml.Node
	key  string
	line int
}

func (v value) given() bool { return v.node != nil }

// child returns a value inside v.
func (v value) child(key string, node *yaml.Node, line int) value {
	return value{r: v.r, file: v.file, node: follow(node), key: key, line: line}
}

func (v value) position() position { return position{v.file.path, v.line} }

// fault records a fault at v's line.
func (v value) fault(text string) { v.r.record(fault{v.position(), text}) }

// fail is fault with v's key in front.
func (v value) fail(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if v.key != "" {
		text = shown(v.key) + ": " + text
	}
	v.fault(text)
}

func (v value) kind() string {
	switch v.node.Kind {
	case yaml.MappingNode:
		return "keys"
	case yaml.SequenceNode:
		return "a list"
	default:
		return "a single value"
	}
}

// takenForSyntax reports text that YAML took for a tag or an anchor, as
// it does with an unquoted password such as !x or &x.
func (v value) takenForSyntax() bool {
	n := v.node
	if n.Kind != yaml.ScalarNode {
		return false
	}
	tagged := n.Tag != "" && !strings.HasPrefix(n.Tag, "!!")
	return tagged || isNull(n) && n.Value == "" && n.Anchor != ""
}

func (v value) absent() bool { return isNull(v.node) && !v.takenForSyntax() }

// written returns a scalar as it stands in the file: 007 is not 7, and no is not false.
func (v value) written() string {
	switch {
	case v.node.Kind != yaml.ScalarNode:
		v.fail("expected a single value but found %s; if it is text, put it in quotes", v.kind())
	case v.takenForSyntax():
		v.fail("YAML takes a leading ! or & for its own syntax; put the value in quotes")
	default:
		return v.node.Value
	}
	return ""
}

// script returns a command or SQL, in which variables are not replaced.
func (v value) script() (text string) {
	read := v.r.faultless(func() { text = v.written() })
	if read && strings.TrimSpace(text) == "" {
		v.fail("this is empty; fill it, or remove the key")
	}
	return text
}

// convert reads a scalar through parse. The message quotes the value as
// written, so that what a variable holds stays out of it.
func convert[T any](v value, want string, parse func(string) (T, bool)) (result T) {
	text, ok := v.tryText()
	if !ok {
		return result
	}
	result, ok = parse(strings.TrimSpace(text))
	if !ok {
		v.fail("%.60q is not %s", v.node.Value, want)
	}
	return result
}

func (v value) count() int {
	return convert(v, "a whole number from 1 up, such as 10", positiveCount)
}

func positiveCount(s string) (int, bool) {
	n, err := strconv.Atoi(s)
	return n, err == nil && 1 <= n && n <= math.MaxInt32
}

func (v value) within(least, most int, want string) int {
	return convert(v, want, func(s string) (int, bool) {
		n, err := strconv.Atoi(s)
		return n, err == nil && least <= n && n <= most
	})
}

func (v value) oneOf(words ...string) string {
	return convert(v, "one of: "+strings.Join(words, ", "), func(s string) (string, bool) {
		i := slices.IndexFunc(words, func(w string) bool { return strings.EqualFold(w, s) })
		return words[max(i, 0)], i >= 0
	})
}

// choice makes the reader of a key that takes one of a type's constants.
func choice[T ~string](options ...T) func(value) T {
	words := make([]string, len(options))
	for i, option := range options {
		words[i] = string(option)
	}
	return func(v value) T { return T(v.oneOf(words...)) }
}

const aDuration = "a duration above zero; write a number and its unit, such as 90s, 5m, 20h or 7d"

func (v value) duration() time.Duration {
	return convert(v, aDuration, positiveDuration)
}

func (v value) timeout() time.Duration {
	return convert(v, aDuration+", or none", func(s string) (time.Duration, bool) {
		if strings.EqualFold(s, "none") {
			return action.NoTimeout, true
		}
		return positiveDuration(s)
	})
}

func positiveDuration(s string) (time.Duration, bool) {
	d, ok := duration.Parse(s)
	return d, ok && d > 0
}

func (v value) location() *time.Location {
	return convert(v, "a time zone; write its IANA name, such as Europe/Prague or UTC", func(s string) (*time.Location, bool) {
		// "Local" would let the nodes of one database disagree about the date.
		l, err := time.LoadLocation(s)
		return l, err == nil && s != "Local"
	})
}
