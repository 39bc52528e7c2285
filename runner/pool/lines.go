package pool

import "bytes"

// maxLine leaves room for a result and a next_payload of 1 MiB each, and for their escapes.
const maxLine = 4 << 20

// blanks may stand around a message. A PHP file that was saved with a BOM prints one.
const blanks = " \t\r\n\uFEFF"

// lineSplitter tells the lines of stdout that may be messages from plain
// output. It holds a line only while that looks like a JSON object of at most maxLine bytes.
type lineSplitter struct {
	// object is offered each line that begins with a brace, and reports whether it was a message.
	object func(line []byte) bool
	// plain gets all else, in pieces of any size.
	plain func(text []byte)

	held []byte
	// inPlainLine is set from the moment that a line cannot be a message until its end.
	inPlainLine bool
	// blankLine is held back, because a worker may print one to be sure that its message starts a line.
	blankLine bool
}

func (s *lineSplitter) write(p []byte) {
	for piece := range bytes.Lines(p) {
		ended := piece[len(piece)-1] == '\n'
		if s.inPlainLine {
			s.plain(piece)
			s.inPlainLine = !ended
			continue
		}
		s.held = append(s.held, piece...)
		if ended {
			s.endLine()
		} else if !s.mayBecomeMessage() {
			s.release()
			s.inPlainLine = true
		}
	}
}

func (s *lineSplitter) mayBecomeMessage() bool {
	text := bytes.TrimLeft(s.held, blanks)
	return len(s.held) <= maxLine && (len(text) == 0 || text[0] == '{')
}

// endLine also takes a last line that has no line end.
func (s *lineSplitter) endLine() {
	text := bytes.Trim(s.held, blanks)
	switch {
	case string(s.held) == "\n" && !s.blankLine:
		s.blankLine = true
		s.reset()
	case bytes.HasPrefix(text, []byte("{")) && s.object(text):
		s.blankLine = false
		s.reset()
	default:
		s.release()
	}
}

// release passes on what is held as plain output.
func (s *lineSplitter) release() {
	if s.blankLine {
		s.plain([]byte("\n"))
		s.blankLine = false
	}
	s.plain(s.held)
	s.reset()
}

// reset keeps a small buffer for the next line.
func (s *lineSplitter) reset() {
	const keep = 16 << 10
	s.held = s.held[:0]
	if cap(s.held) > keep {
		s.held = nil
	}
}
