package action

import "bytes"

// lastLine keeps the start of the last line written to it that is not blank. A
// carriage return ends a line too, as it does under a progress bar.
type lastLine struct {
	limit int
	line  []byte
	cut   bool // the line is longer than limit
	ended bool
}

func (l *lastLine) Write(p []byte) (int, error) {
	text := bytes.TrimRight(p, " \t\r\n")
	blank := p[len(text):]
	if len(text) > 0 {
		start := 1 + max(bytes.LastIndexByte(text, '\n'), bytes.LastIndexByte(text, '\r'))
		if start > 0 || l.ended {
			*l = lastLine{limit: l.limit, line: l.line[:0]}
		}
		rest := fill(&l.line, text[start:], l.limit)
		l.cut = l.cut || len(rest) > 0
	}
	l.ended = l.ended || bytes.ContainsAny(blank, "\r\n")
	if !l.ended {
		fill(&l.line, blank, l.limit)
	}
	return len(p), nil
}
