// Package errortext picks from a program's output the line that says what went
// wrong. formats.go has the table of what it recognises.
package errortext

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/belfry-cron/belfry/internal/terminal"
)

const (
	// Scope is how much of the end of a stream is looked at.
	Scope = 256 << 10
	// maxLength bounds the text that is returned.
	maxLength = 16 << 10
	// maxAfterReport is how many lines may follow a report. After more, the program has outlived that error.
	maxAfterReport = 20
	// stdoutLines is how many of stdout's last lines may be the error.
	stdoutLines = 5
)

var (
	errorWord = regexp.MustCompile(`(?i)\b(error|fatal|fail(ed|ure)|cannot|can't|could not|unable to|denied|refused|` +
		`not found|timed out|invalid)\b|\wException\b`)
	// noErrors matches a summary such as "0 failed".
	noErrors = regexp.MustCompile(`(?i)\b(0|no) (error|fail)|(error|fail)\w*[:=] ?0\b`)
	// afterPercent matches what was printed straight after a progress bar, on its line.
	afterPercent = regexp.MustCompile(`\d%(\pL.*)`)
	counter      = regexp.MustCompile(`\d ?%|\d ?(/|of) ?\d`)
)

// Pick returns the error's text from the output of a program that failed, or
// nothing. It prefers a recognised report, then the last line of stderr, then a
// line at the end of stdout that is worded as an error, then one of PHP's warnings.
func Pick(stderr, stdout []byte) string {
	errLines := linesOf(stderr)
	outLines := linesOf(stdout)
	return shorten(cmp.Or(
		report(errLines),
		report(outLines),
		last(errLines, isMessage),
		errorAtEnd(outLines),
		last(errLines, func(line string) bool { return !noise.MatchString(line) }),
		onlyLine(errLines),
	))
}

// onlyLine returns a line that is all that the program said, whatever it looks like.
func onlyLine(lines []string) string {
	text := strings.TrimSpace(strings.Join(lines, "\n"))
	if strings.Contains(text, "\n") {
		return ""
	}
	return text
}

// Report returns the text of a recognised report in output, or nothing.
func Report(output []byte) string { return shorten(report(linesOf(output))) }

// LastLine returns the last line that is no stack frame, progress bar or the like.
func LastLine(output []byte) string {
	// It is called all through a long output, and the last few lines nearly always have the answer.
	const few = 1 << 10
	if start := bytes.LastIndexByte(output[:max(len(output)-few, 0)], '\n'); start >= 0 {
		if line := last(linesOf(output[start:]), isMessage); line != "" {
			return shorten(line)
		}
	}
	return shorten(last(linesOf(output), isMessage))
}

// PHPFatal returns the text of PHP's report of a fatal or parse error anywhere in a page, or nothing.
func PHPFatal(page []byte) string {
	first := firstIndex(page, "Fatal error", "Parse error", "Recoverable fatal error")
	if first < 0 {
		return ""
	}
	page = page[bytes.LastIndexByte(page[:first], '\n')+1:]
	text, _ := lastMatch(phpFormats, strings.ReplaceAll(string(page), "\r\n", "\n"))
	return shorten(text)
}

func firstIndex(text []byte, words ...string) int {
	first := -1
	for _, word := range words {
		if i := bytes.Index(text, []byte(word)); i >= 0 && (first < 0 || i < first) {
			first = i
		}
	}
	return first
}

// linesOf returns the last lines of output as plain text, without progress bars.
func linesOf(output []byte) []string {
	output = output[max(len(output)-Scope, 0):]
	var lines []string
	for _, line := range terminal.Lines(string(output)) {
		if line.Replaced == "" && !progressBar.MatchString(line.Text) {
			lines = append(lines, line.Text)
		} else if match := afterPercent.FindStringSubmatch(line.Text); match != nil {
			lines = append(lines, match[1])
		} else if !isProgress(line) {
			lines = append(lines, line.Text)
		}
	}
	return lines
}

func isProgress(line terminal.Line) bool {
	redrawn := line.Replaced != "" && (counter.MatchString(line.Text) || letters(line.Text) == letters(line.Replaced))
	return (redrawn || progressBar.MatchString(line.Text)) && !soundsLikeError(line.Text)
}

func letters(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) }), "")
}

func isMessage(line string) bool { return !noise.MatchString(line) && !warning.MatchString(line) }

func soundsLikeError(line string) bool {
	return errorWord.MatchString(noErrors.ReplaceAllString(line, ""))
}

func last(lines []string, accept func(string) bool) string {
	for _, line := range slices.Backward(lines) {
		if accept(line) {
			return line
		}
	}
	return ""
}

func errorAtEnd(lines []string) string {
	seen := 0
	for _, line := range slices.Backward(lines) {
		if !isMessage(line) {
			continue
		}
		if soundsLikeError(line) {
			return line
		}
		seen++
		if seen == stdoutLines {
			break
		}
	}
	return ""
}

func report(lines []string) string {
	all := strings.Join(lines, "\n")
	text, end := lastMatch(formats, all)
	if text == "" {
		return ""
	}
	after := 0
	for line := range strings.SplitSeq(all[end:], "\n") {
		if !strings.HasPrefix(line, " ") && isMessage(line) {
			after++
		}
	}
	if after > maxAfterReport {
		return ""
	}
	return text
}

// lastMatch returns the text of the report that ends last in output, and where it ends.
func lastMatch(among []format, output string) (text string, end int) {
	for _, f := range among {
		matches := f.pattern.FindAllStringSubmatchIndex(output, -1)
		if matches == nil || matches[len(matches)-1][1] <= end {
			continue
		}
		match := matches[len(matches)-1]
		var groups []string
		for group := range slices.Chunk(match[2:], 2) {
			groups = append(groups, output[group[0]:group[1]])
		}
		text = f.text(groups)
		end = match[1]
	}
	return text, end
}

func shorten(text string) string {
	text = strings.Trim(text, " \t\uFEFF")
	return strings.Clone(text[:min(len(text), maxLength)])
}
