package source

import (
	"slices"
	"strings"
)

// Placeholders returns the names of a query's :name placeholders, each once and
// in order. It does not connect.
func (s *Source) Placeholders(query string) ([]string, error) {
	return placeholders(s.dialect, query)
}

func placeholders(d dialect, query string) ([]string, error) {
	tokens, err := d.syntax().tokens(query)
	var names []string
	for _, t := range tokens {
		if t.kind == placeholderToken && !slices.Contains(names, t.text[1:]) {
			names = append(names, t.text[1:])
		}
	}
	return names, err
}

// A boundStatement is ready for the driver.
type boundStatement struct {
	traits
	text string
	args []any
}

// bind turns :name placeholders into the driver's own, and lists their values.
func bind(d dialect, s statement, values Values) (boundStatement, error) {
	var text strings.Builder
	var args []any
	for _, t := range s {
		if t.kind != placeholderToken {
			text.WriteString(t.text)
			continue
		}
		name := t.text[1:]
		value, ok := values[name]
		if !ok {
			return boundStatement{}, values.missing(name)
		}
		marker, arg := d.bind(len(args)+1, value)
		text.WriteString(marker)
		args = append(args, arg)
	}
	return boundStatement{traits: d.classify(s.words()), text: text.String(), args: args}, nil
}
