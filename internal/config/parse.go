package config

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxFileSize = 4 << 20
	maxDepth    = 32
	// maxMarks bounds the parser, which spends some 250 bytes on a value and has no such limit itself.
	maxMarks = 100_000
	// maxExpanded bounds the file as it would be with every alias written out,
	// counting each value as its text and nodeCost.
	maxExpanded = 32 << 20
	nodeCost    = 32
)

// readText returns a file as UTF-8 with LF line ends and no byte order mark.
func readText(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxFileSize+1))
	if err != nil {
		return "", err
	}
	if len(data) > maxFileSize {
		return "", fmt.Errorf("%s is over the limit of 4 MiB", path)
	}
	data, _, err = transform.Bytes(textunicode.BOMOverride(textunicode.UTF8.NewDecoder()), data)
	if err != nil {
		return "", fmt.Errorf("read %s: %w", path, err)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	if i := strings.IndexFunc(text, notText); i >= 0 {
		return "", fmt.Errorf("%s:%d: this line holds a control character or is not UTF-8; save the file as UTF-8 text",
			path, 1+strings.Count(text[:i], "\n"))
	}
	if !strings.HasSuffix(text, "\n") {
		text += "\n" // or a block scalar at the end would lose its own
	}
	return text, nil
}

func notText(r rune) bool {
	return r == unicode.ReplacementChar || unicode.IsControl(r) && r != '\n' && r != '\t'
}

// parse returns the top node of the file, which is safe to walk through aliases.
func parse(path, text string) (*yaml.Node, error) {
	if marks(text) > maxMarks {
		return nil, fmt.Errorf("%s is over the limit of 100,000 commas, colons, quotes, brackets and other signs of YAML; keep long data in a file of its own", path)
	}
	// The parser compares each of these with all before it.
	if i := strings.Index("\n"+text, "\n%TAG"); i >= 0 {
		return nil, fmt.Errorf("%s:%d: no key takes a tag; remove the %%TAG line", path, 1+strings.Count(text[:i], "\n"))
	}
	loader, err := yaml.NewLoader(strings.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	root := &yaml.Node{Kind: yaml.MappingNode, Line: 1}
	for {
		var document yaml.Node
		err := loader.Load(&document)
		var syntax *yaml.LoadError
		switch {
		case errors.Is(err, io.EOF):
			budget := maxExpanded
			if line, why := measure(root, 0, &budget); why != "" {
				return nil, fmt.Errorf("%s:%d: %s", path, line, why)
			}
			return root, nil
		case errors.As(err, &syntax):
			line, why := explain(syntax, text)
			return nil, fmt.Errorf("%s:%d: %s", path, line, why)
		case err != nil:
			return nil, fmt.Errorf("read %s: %w", path, err)
		case isNull(document.Content[0]):
		case root.Kind == yaml.MappingNode && len(root.Content) == 0:
			root = document.Content[0]
		default:
			return nil, fmt.Errorf("%s:%d: a second document starts here; remove the line of ---", path, document.Line)
		}
	}
}

// marks counts the punctuation, also that in text, without which the parser makes no further token.
func marks(text string) (n int) {
	for _, sign := range `,[]{}"'&*!` {
		n += strings.Count(text, string(sign))
	}
	for _, sign := range ":-?" {
		for _, space := range " \t\n\u2028\u2029" {
			n += strings.Count(text, string(sign)+string(space))
		}
	}
	return n
}

const tooDeep = "this is nested more than 32 levels deep, or an alias refers to itself; no key needs that"

// measure spends budget on n and all that it refers to. It returns the line
// and the reason when the budget or the depth runs out.
func measure(n *yaml.Node, depth int, budget *int) (int, string) {
	if depth > maxDepth {
		return n.Line, tooDeep
	}
	if *budget -= nodeCost + len(n.Value); *budget < 0 {
		return n.Line, "with its aliases written out the file would be over the limit of 32 MiB; use fewer values or aliases"
	}
	if n.Kind == yaml.AliasNode {
		_, why := measure(n.Alias, depth+1, budget)
		return n.Line, why
	}
	for _, child := range n.Content {
		if line, why := measure(child, depth+1, budget); why != "" {
			return line, why
		}
	}
	return 0, ""
}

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
			if line--; line == 0 {
				return content
			}
		}
		return ""
	}
	says := func(words string) bool { return strings.Contains(e.Message+" "+e.ContextMsg, words) }
	line, start := max(e.Mark.Line, 1), max(e.ContextMark.Line, 1)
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
