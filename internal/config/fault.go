package config

import (
	"cmp"
	"errors"
	"fmt"
)

// position is a line of a file. Line 0 stands for no place, as for a value from the environment.
type position struct {
	path string
	line int
}

func (p position) String() string { return fmt.Sprintf("%s:%d", p.path, p.line) }

// A fault is a mistake in the configuration.
type fault struct {
	at   position
	text string
}

func faultAt(path string, line int, text string) fault { return fault{position{path, line}, text} }

func (f fault) Error() string {
	if f.at.line == 0 {
		return f.text
	}
	return f.at.String() + ": " + f.text
}

// asFault gives no place to an error that has none.
func asFault(err error) fault {
	if f, ok := errors.AsType[fault](err); ok {
		return f
	}
	return fault{text: err.Error()}
}

// inFileOrder puts faults with no place first.
func inFileOrder(a, b fault) int {
	if a.at.line == 0 || b.at.line == 0 {
		return cmp.Compare(a.at.line, b.at.line)
	}
	return cmp.Or(cmp.Compare(a.at.path, b.at.path), cmp.Compare(a.at.line, b.at.line))
}
