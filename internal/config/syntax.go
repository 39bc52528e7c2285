package config

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
)

var (
	tabIndent    = regexp.MustCompile(`^ *\t`)
	oddSpace     = regexp.MustCompile(`^ *([\w.-]+:|-)?[^\P{Zs} ]`)
	tightColon   = regexp.MustCompile(`^\s*[\w.-]+[:=][^\s/]`)
	flowVariable = regexp.MustCompile(`[\[{,:]\s*[^"'\s][^"']*\{\w+\}|[\[{,:]\s*\$\{`)
)

// explain turns the parser's error into a line and advice. It never quotes the
// file, where any value may be a secret.
func explain(e *yaml.LoadError, text string) (int, string) {
	at := func(line int) string {
		for content := range strings.SplitSeq(text, "\n") {
			line--
			if line == 0 {
				return content
			}
		}
		return ""
	}
	says := func(words string) bool { return strings.Contains(e.Message+" "+e.ContextMsg, words) }
	line := max(e.Mark.Line, 1)
	start := max(e.ContextMark.Line, 1)
	if says("simple key") {
		line = start
	} else if says("mapping values") && oddSpace.MatchString(at(line-1)) {
		line--
	}
	switch {
	case says("max depth"):
		return line, tooDeep
	case says("unknown escape"), says("hexdecimal"), says("hexadecimal"):
		return line, "a backslash between double quotes starts an escape; use single quotes, or write it twice"
	case says("quoted scalar"):
		return start, "the quote that opens on this line is never closed"
	case says("scanning an alias"):
		return line, `a value that starts with * is read as an alias; put it in quotes, as in "*/5 * * * *"`
	case says("unknown anchor"):
		return line, "no anchor above has the name of this alias; if the value is text that starts with *, put it in quotes"
	case tabIndent.MatchString(at(line)):
		return line, "this line is indented with a tab; YAML takes only spaces"
	case oddSpace.MatchString(at(line)):
		return line, "this line has a no-break space, as text copied from a web page can; type ordinary spaces"
	case strings.HasPrefix(at(line), "```"):
		return line, "this is the fence of a Markdown code block; remove the line"
	case says("cannot start any token"), says("scanning an anchor"), says("a tag"):
		return line, "this value starts with a character that YAML reserves, such as @, %, & or !; put it in quotes"
	case says("flow") && flowVariable.MatchString(at(line)):
		return line, "inside {...} or [...], a value with ${NAME} or {name} ends at its brace; put it in quotes"
	case says("flow"):
		return start, "the { or [ on this line is not closed, or a comma is missing; if the value is text, put it in quotes"
	case says("simple key"):
		return line, "write `key: value`, with a space after the colon"
	case says("mapping values") && tightColon.MatchString(at(line-1)):
		return line - 1, "write `key: value`, with a space after the colon"
	case says("mapping values") && strings.Count(at(line)+" ", ": ") > 1:
		return line, "a value that holds a colon and a space is read as a key; put it in quotes"
	case says("expected key") && e.Mark.Column > indentOf(at(line))+1:
		return line, "the value goes on after its closing quote or bracket; put all of it in quotes, or write it below `|`"
	case says("mapping values"), says("expected key"), says("block"), says("document start"):
		return line, "this line does not line up with those above it; indent keys of one level by the same number of spaces"
	}
	return line, "this is not valid YAML: " + e.Message
}

func indentOf(line string) int {
	return len(line) - len(strings.TrimLeft(line, " "))
}
