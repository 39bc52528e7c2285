// Package terminal turns what a program wrote for a terminal into plain text.
package terminal

import (
	"iter"
	"strings"
	"unicode/utf8"

	// Only the state table: importing package ansi itself adds tens of milliseconds to every start.
	"github.com/charmbracelet/x/ansi/parser"
)

const escape = "\x1b"

// sequence is an escape sequence. command is the last byte of one that starts
// with ESC [, and count its first number. Any other has command 0.
type sequence struct {
	command byte
	count   int
}

// split yields each stretch of text with the sequence that follows it.
func split(text string) iter.Seq2[string, sequence] {
	return func(yield func(string, sequence) bool) {
		for text != "" {
			before, after, _ := strings.Cut(text, escape)
			seq, size := readSequence(after)
			if !yield(before, seq) {
				return
			}
			text = after[size:]
		}
	}
}

// readSequence reads what follows an ESC. A sequence ends with its line at the
// latest, so that a stray ESC cannot hide the rest of the output.
func readSequence(text string) (seq sequence, size int) {
	state := parser.EscapeState
	for ; size < len(text); size++ {
		b := text[size]
		if b == '\n' || b == escape[0] || b >= utf8.RuneSelf && state != parser.OscStringState {
			break
		}
		if b >= utf8.RuneSelf {
			continue // in a window's title or a link
		}
		state, _ = parser.Table.Transition(state, b)
		if state != parser.GroundState {
			continue
		}
		if text[0] == '[' {
			seq = sequence{command: b, count: leadingNumber(text[1:size])}
		}
		return seq, size + 1
	}
	return sequence{}, size
}

func leadingNumber(text string) (n int) {
	for _, digit := range []byte(text) {
		if digit < '0' || digit > '9' {
			break
		}
		n = min(10*n+int(digit-'0'), maxMove)
	}
	return n
}

// Strip removes colours and all other escape sequences.
func Strip(text string) string {
	if !strings.Contains(text, escape) {
		return text
	}
	var out strings.Builder
	for plain := range split(text) {
		out.WriteString(plain)
	}
	return out.String()
}
