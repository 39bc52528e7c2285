package errortext

import (
	"html"
	"regexp"
	"strings"
	"unicode/utf8"
)

// A format is how one kind of program reports the error that ends it.
type format struct {
	pattern *regexp.Regexp
	// text makes the error's text from the pattern's groups.
	text func(groups []string) string
}

// formats is the table of reports that are recognised. The one that ends last in the output counts.
var formats = []format{
	// PHP, displayed or logged, as text or as HTML.
	{lines(`(?:^|PHP )` + phpReport), phpText},
	{lines(phpHTMLReport), phpHTMLText},
	// Symfony Console, and Artisan without Collision: a box. Boxes for the exception's causes may follow.
	{lines(`^ {5,}\n((?:  .*  \n)+) {5,}\n(?:(?:In .+ line .+:|Exception trace:| .*|)\n)*`), boxText},
	// Symfony's $io->error().
	{lines(`^ \[ERROR\] (.+(?:\n {9}\S.*)*)`), joined},
	// Artisan with Collision: the class, the message and the place.
	{lines(`^   ([\pL\w\\@]+) *\n\n  (.*(?:\n.+)*)\n\n  at \S`), joined},
	// Python: the line after the last frame, or the summary of a group.
	{lines(`^  File ".*", line \d+.*\n(?:[ \t].*\n)*(\S.*)`), joined},
	{lines(`^  \| (\S.* \(\d+ sub-exceptions?\))$`), joined},
	// Node: what follows the source line and its caret, or what precedes a stack.
	{lines(`\S:\d+\n.*\n[ \t]*\^+\n\n?(\S.*)`), joined},
	{lines(`^([\w$.]*(?:Error|Exception)\b.*)\n(?:\S.*\n){0,5}    at `), joined},
}

// Lines that never say what went wrong, and lines that do so only if there is no other.
var (
	noise = regexp.MustCompile(strings.Join([]string{
		`^[^\pL\pN]*$`,
		`^\s+at \S|^#\d+ |^\s*(PHP )?Stack trace:|^PHP +\d+\. |^\s+thrown in |^Traceback \(`,
		`^(?i:usage:)|^Try ['‘].*--help|^Node\.js v\d|^\(Use .node --trace-`,
	}, "|"))
	progressBar = regexp.MustCompile(`\[[=#>.\- ]{5,}\]|[▓░█]|#{5,} +[\d.]+%|\d%\s*\||^\s*[\d.]+ ?%$`)
	warning     = regexp.MustCompile(`^(PHP |<b>)?(Warning|Notice|Deprecated)(</b>)?: .* on line |^<br />$`)
)

const (
	phpLevel      = `((?:Fatal|Parse|Recoverable fatal) error)`
	phpMessage    = `((?s:.*?))`
	phpReport     = phpLevel + `:  ?` + phpMessage + ` in (.+) on line (\d+)`
	phpHTMLReport = `<b>` + phpLevel + `</b>:  ?` + phpMessage + ` in <b>(.+?)</b> on line <b>(\d+)</b>`
)

// phpFormats are those of a page, where a report starts its line or is marked up.
var phpFormats = []format{
	{lines(`^(?:PHP )?` + phpReport), phpText},
	{lines(phpHTMLReport), phpHTMLText},
}

// phpException matches each exception of a chain. The last is the one that was not caught.
var phpException = regexp.MustCompile(`(?s)(?:^Uncaught|\n\nNext) (.*?) in [^\n]+:\d+\nStack trace:`)

func lines(pattern string) *regexp.Regexp { return regexp.MustCompile("(?m)" + pattern) }

func joined(groups []string) string { return oneLine(strings.Join(groups, ": ")) }

func oneLine(text string) string {
	return strings.TrimSuffix(strings.Join(strings.Fields(text), " "), ":")
}

func phpText(groups []string) string {
	level, message, file, line := groups[0], groups[1], groups[2], groups[3]
	if chain := phpException.FindAllStringSubmatch(message, -1); chain != nil {
		return oneLine(chain[len(chain)-1][1])
	}
	return oneLine(level + ": " + strings.TrimSuffix(message, "\n  thrown") + " in " + file + " on line " + line)
}

func phpHTMLText(groups []string) string { return html.UnescapeString(phpText(groups)) }

// boxTitle is the exception's class and code, which a box has under -v or with no message.
var boxTitle = regexp.MustCompile(`^\[([\w\\@]+)(?: \(\w+\))?\] +`)

// boxText joins the lines of a box, which are cut in mid-word at the terminal's width.
func boxText(groups []string) string {
	const usualWidth = 75
	var text strings.Builder
	for line := range strings.Lines(groups[0]) {
		line = line[len("  ") : len(line)-len("  \n")]
		text.WriteString(line)
		if utf8.RuneCountInString(line) < usualWidth {
			text.WriteByte(' ')
		}
	}
	return oneLine(boxTitle.ReplaceAllString(text.String(), "$1: "))
}
