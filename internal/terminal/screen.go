package terminal

import (
	"strings"
	"unicode"
)

// maxMove is the width and height within which the cursor can jump. It keeps a
// few bytes of output from becoming a page of blanks.
const maxMove = 200

// Render returns text as a terminal would have left it, without colours.
// Unlike a terminal it wraps no line, and ignores an order to clear the screen.
func Render(text string) string {
	if isPlain(text) {
		return text
	}
	s := screen{rows: make([]row, 1)}
	s.write(text)
	lines := make([]string, len(s.rows))
	for i, r := range s.rows {
		lines[i] = string(r.cells)
	}
	return strings.Join(lines, "\n")
}

// Line is the last text that was written on a line.
type Line struct {
	Text string
	// Replaced is what stood there before, if the line was redrawn.
	Replaced string
}

// Lines is like Render, but a line that is written again from its start keeps
// nothing of its old text, even if that was longer.
func Lines(text string) []Line {
	var lines []Line
	if isPlain(text) {
		for line := range strings.SplitSeq(text, "\n") {
			lines = append(lines, Line{Text: line})
		}
		return lines
	}
	s := screen{rows: make([]row, 1), redrawClears: true}
	s.write(text)
	for _, r := range s.rows {
		lines = append(lines, Line{Text: string(r.cells), Replaced: r.replaced})
	}
	return lines
}

func isPlain(text string) bool { return !strings.ContainsAny(text, escape+"\r\b\a") }

type screen struct {
	rows         []row
	x, y         int // the cursor
	redrawClears bool
}

type row struct {
	cells    []rune
	replaced string
}

func (r *row) eraseFrom(x int) {
	if x == 0 && len(r.cells) > 0 {
		r.replaced = string(r.cells)
	}
	r.cells = r.cells[:min(x, len(r.cells))]
}

func (s *screen) write(text string) {
	for plain, seq := range split(text) {
		for _, r := range plain {
			s.print(r)
		}
		s.obey(seq)
	}
}

func (s *screen) print(r rune) {
	switch {
	case r == '\n':
		s.x = 0
		s.y++
		if s.y == len(s.rows) {
			s.rows = append(s.rows, row{})
		}
	case r == '\r':
		s.x = 0
	case r == '\b':
		s.x = max(s.x-1, 0)
	case r == '\t' || !unicode.IsControl(r):
		s.put(r)
	}
}

func (s *screen) put(r rune) {
	row := &s.rows[s.y]
	if s.x == 0 && s.redrawClears {
		row.eraseFrom(0)
	}
	s.x = min(s.x, max(len(row.cells), maxMove))
	for len(row.cells) <= s.x {
		row.cells = append(row.cells, ' ')
	}
	row.cells[s.x] = r
	s.x++
}

// obey carries out the sequences with which progress bars redraw themselves.
func (s *screen) obey(seq sequence) {
	steps := max(seq.count, 1)
	switch seq.command {
	case 'A': // up
		s.y = max(s.y-steps, len(s.rows)-maxMove, 0)
	case 'B': // down
		s.y = min(s.y+steps, len(s.rows)-1)
	case 'C': // right
		s.x += steps
	case 'D': // left
		s.x = max(s.x-steps, 0)
	case 'F': // up, to the start of the line
		s.obey(sequence{'A', steps})
		s.x = 0
	case 'G': // to a column
		s.x = steps - 1
	case 'K': // erase to the end of the line, or all of it
		if seq.count == 0 {
			s.rows[s.y].eraseFrom(s.x)
		} else {
			s.rows[s.y].eraseFrom(0)
		}
	case 'J': // erase to the end of the screen
		if seq.count == 0 {
			s.rows = s.rows[:s.y+1]
			s.rows[s.y].eraseFrom(s.x)
		}
	}
}
