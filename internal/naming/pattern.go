package naming

import (
	"fmt"
	"path"
	"regexp"
	"strings"
)

// Pattern stands for names: each * in it for any characters, dots too, or for none. The zero value matches no name.
type Pattern string

var validPattern = regexp.MustCompile(`^[a-z0-9_*-]+(\.[a-z0-9_*-]+)*$`)

// ParsePattern reads a pattern such as shop_a.*, or says why it could match no name.
func ParsePattern(text string) (Pattern, error) {
	text = strings.TrimSpace(text)
	switch {
	case !validPattern.MatchString(text):
		return "", fmt.Errorf("%.200q is not a pattern: use a name in lower case, with * for any part, such as shop_a.*", text)
	case len(text) > maxLength:
		return "", fmt.Errorf("a pattern has at most %d characters, and %.20s… has %d", maxLength, text, len(text))
	}
	return Pattern(text), nil
}

// Match reports whether the pattern stands for the whole of name.
func (p Pattern) Match(name string) bool {
	// A parsed pattern has no other character that path.Match treats specially. Its * would stop at a slash, which no pattern has.
	matches, _ := path.Match(string(p), strings.ReplaceAll(name, "/", " "))
	return matches && p != ""
}
