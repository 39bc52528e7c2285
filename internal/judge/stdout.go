package judge

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/belfry-cron/belfry/internal/errortext"
	"github.com/belfry-cron/belfry/internal/terminal"
)

// stdoutTail keeps enough of stdout, or of an HTTP body, to find the result at its end.
type stdoutTail struct {
	window
	// longStart is the first MaxResult bytes of the last object that began before the window.
	longStart []byte
	// startsInside is set if a brace at the very start of the window would not begin an object of its own.
	startsInside bool
	// isPage is set for an HTTP body, in which fatal errors are sought.
	isPage bool
	// earlierFatal is PHP's report of a fatal error before the window.
	earlierFatal string
}

func (s *stdoutTail) write(p []byte) {
	s.window.write(p, MaxResult, func(leaving int) {
		start := lastObjectStart(s.text[:leaving])
		if start >= 0 && (!s.startsInside || len(bytes.TrimLeft(s.text[:start], blanks)) > 0) {
			s.longStart = append(s.longStart[:0], s.text[start:start+MaxResult]...)
		}
		s.startsInside = !canStartObject(s.text, leaving)
		if s.isPage {
			s.earlierFatal = cmp.Or(errortext.PHPFatal(s.text), s.earlierFatal)
		}
	})
}

func (s *stdoutTail) phpFatal() string { return cmp.Or(errortext.PHPFatal(s.text), s.earlierFatal) }

// result returns the JSON object that starts a line and ends the text, and what came before it.
// Colours and PHP's warnings after the object do not hide it.
func (s *stdoutTail) result() (r Result, before []byte) {
	text := s.text
	if bytes.IndexByte(text, '\x1b') >= 0 {
		text = []byte(terminal.Strip(string(text)))
	}
	text = bytes.TrimRight(errortext.TrimPHPWarnings(text), blanks)
	if !bytes.HasSuffix(text, []byte("}")) {
		return Result{}, s.text
	}
	start, comma := openingBrace(text)
	switch {
	case start < 0 && s.longStart != nil:
		start = 0
		r = parseStart(s.longStart)
		if r.exists() && comma >= 0 {
			maps.Copy(r.Fields, ParseResult(slices.Concat([]byte("{"), text[comma+1:])).Fields)
		}
	case start >= 0 && startsLine(text, start):
		r = ParseResult(text[start:])
	}
	if !r.exists() {
		return Result{}, s.text
	}
	return r, text[:start]
}

// openingBrace finds the match of the brace that ends text, or returns -1. It
// reads backwards, so that no text before an object can mislead it.
// comma is the first that it met between the object's own fields, or -1.
func openingBrace(text []byte) (brace, comma int) {
	comma = -1
	depth := 0
	inString := false
	for i, c := range slices.Backward(text) {
		switch {
		case c == '"' && !isEscaped(text, i):
			inString = !inString
		case inString:
		case c == ',' && depth == 1:
			comma = i
		case c == '}' || c == ']':
			depth++
		case c == '{' || c == '[':
			depth--
			if depth == 0 {
				return i, comma
			}
		}
	}
	return -1, comma
}

func isEscaped(text []byte, i int) bool {
	backslashes := i - len(bytes.TrimRight(text[:i], `\`))
	return backslashes%2 == 1
}

func startsLine(text []byte, i int) bool {
	before := bytes.TrimRight(text[:i], " \t\uFEFF")
	return len(before) == 0 || before[len(before)-1] == '\n' || before[len(before)-1] == '\r'
}

// lastObjectStart finds the last brace at which a result could start, or returns -1.
func lastObjectStart(text []byte) int {
	for end := len(text); ; {
		last := bytes.LastIndexByte(text[:end], '{')
		if last < 0 {
			return -1
		}
		// Only the first brace of a line can be one, however many follow it.
		end = bytes.LastIndexAny(text[:last], "\r\n") + 1
		if first := end + bytes.IndexByte(text[end:], '{'); canStartObject(text, first) {
			return first
		}
	}
}

// canStartObject reports whether i starts a line, and does not follow the opening of a list, a comma or a key.
func canStartObject(text []byte, i int) bool {
	before := bytes.TrimRight(text[:i], blanks)
	isMember := bytes.HasSuffix(before, []byte(",")) || bytes.HasSuffix(before, []byte("[")) ||
		bytes.HasSuffix(before, []byte(`":`))
	return startsLine(text, i) && !isMember
}
