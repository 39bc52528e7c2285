package judge

import (
	"regexp"
	"strings"

	"github.com/belfry-cron/belfry/internal/terminal"
)

const (
	// searchWindow is the length of the longest match that is sure to be found.
	searchWindow = 64 << 10
	// A long line is quoted from at most maxLead bytes before the match, and up to maxQuote bytes.
	maxLead  = 200
	maxQuote = 4 << 10
)

// lineEnds lets ^ and $ work on output with Windows line ends, a redrawn line or a BOM.
var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\uFEFF", "")

// search looks for a pattern in a stream of any length, a window at a time.
type search struct {
	window
	found bool
	line  string
}

func (s *search) write(pattern *regexp.Regexp, p []byte) {
	if !s.found {
		s.window.write(p, searchWindow, func(int) { s.look(pattern, true) })
	}
}

func (s *search) end(pattern *regexp.Regexp) (line string, found bool) {
	s.look(pattern, false)
	return s.line, s.found
}

// look searches the window. ^ and $ also match where the window cuts the stream,
// so a short match at a cut is left to the neighbouring window, which holds it whole.
func (s *search) look(pattern *regexp.Regexp, moreFollows bool) {
	if s.found {
		return
	}
	text := lineEnds.Replace(terminal.Strip(string(s.text)))
	const atBothCutsAndOneMore = 3
	for _, match := range pattern.FindAllStringIndex(text, atBothCutsAndOneMore) {
		start, end := match[0], match[1]
		atCut := s.moved && start == 0 || moreFollows && end == len(text)
		if !atCut || end-start > searchWindow/2 {
			s.found = true
			s.line = lineAt(text, start)
			return
		}
	}
}

func lineAt(text string, i int) string {
	start := strings.LastIndexByte(text[:i], '\n') + 1
	if i-start > maxLead {
		start = i
	}
	line, _, _ := strings.Cut(strings.TrimSpace(text[start:]), "\n")
	return strings.Clone(line[:min(len(line), maxQuote)])
}
