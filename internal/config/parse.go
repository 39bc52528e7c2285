package config

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/belfry-cron/belfry/internal/textfile"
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

// allowance is what the limits still leave. The main file and those that it includes share one.
type allowance struct{ bytes, marks, expanded int }

func (a allowance) isSpent() bool { return min(a.bytes, a.marks, a.expanded) < 0 }

const notText = "this line holds a control character or is not UTF-8; save the file as UTF-8 text"

// readText is readLines for a file that must be text throughout.
func readText(path string) (string, error) {
	text, err := readLines(path)
	if i := strings.IndexFunc(text, textfile.NotText); i >= 0 {
		return "", faultAt(path, lineOf(text, i), notText)
	}
	return text, err
}

// readLines returns a file as UTF-8 with no byte order mark, and with LF at the end of each line.
func readLines(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	text, err := textfile.Read(f, path, maxFileSize)
	if err != nil {
		return "", err
	}
	return strings.TrimSuffix(text, "\n") + "\n", nil
}

func lineOf(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }

// parse returns the top node of the file, which is safe to walk through aliases.
func parse(path, text string, left *allowance) (*yaml.Node, error) {
	left.bytes -= len(text) - 1 // the last line's end may have been added
	if left.bytes < 0 {
		return nil, fmt.Errorf("%s is over the limit of 4 MiB", path)
	}
	left.marks -= marks(text)
	if left.marks < 0 {
		return nil, fmt.Errorf("%s is over the limit of 100,000 commas, colons, quotes, brackets and other signs of YAML; "+
			"keep long data in a file of its own", path)
	}
	// The parser takes quadratic time over %TAG lines.
	if i := strings.Index("\n"+text, "\n%TAG"); i >= 0 {
		return nil, faultAt(path, lineOf(text, i), "no key takes a tag; remove the %TAG line")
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
			if line, why := measure(root, 0, &left.expanded); why != "" {
				return nil, faultAt(path, line, why)
			}
			return root, nil
		case errors.As(err, &syntax):
			line, why := explain(syntax, text)
			return nil, faultAt(path, line, why)
		case err != nil:
			return nil, fmt.Errorf("read %s: %w", path, err)
		case isNull(document.Content[0]):
		case root.Kind == yaml.MappingNode && len(root.Content) == 0:
			root = document.Content[0]
		default:
			return nil, faultAt(path, document.Line, "a second document starts here; remove the line of ---")
		}
	}
}

// marks counts YAML's punctuation, also inside text. Each token of the parser needs one.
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
	*budget -= nodeCost + len(n.Value)
	if *budget < 0 {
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
