package source

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Placeholders returns the names of a query's :name placeholders, each once and
// in order. It does not connect.
func (s *Source) Placeholders(query string) ([]string, error) {
	return placeholders(query, s.IsMySQL())
}

func placeholders(query string, mysql bool) ([]string, error) {
	found, err := scan(query, mysql)
	var names []string
	for _, p := range found {
		if !slices.Contains(names, p.name) {
			names = append(names, p.name)
		}
	}
	return names, err
}

// A placeholder takes up query[start:end], colon included.
type placeholder struct {
	name       string
	start, end int
}

func scan(query string, mysql bool) ([]placeholder, error) {
	var found []placeholder
	for i := 0; i < len(query); {
		n, err := opaque(query[i:], mysql)
		if err != nil {
			return nil, fmt.Errorf("line %d of the SQL: %w", 1+strings.Count(query[:i], "\n"), err)
		}
		if n == 0 {
			n = 1 + nameLength(query[i+1:])
			found = append(found, placeholder{query[i+1 : i+n], i, i + n})
		}
		i += n
	}
	return found, nil
}

// opaque returns how many bytes at the start of s cannot hold a placeholder,
// which is 0 when one starts there.
func opaque(s string, mysql bool) (int, error) {
	switch c := s[0]; {
	case c == '\'' || c == '"':
		return quoted(s, c, mysql)
	case c == '`':
		return quoted(s, c, false)
	case c == '[' && !mysql:
		return quoted(s, ']', false)
	case startsLineComment(s, mysql):
		line, _, _ := strings.Cut(s, "\n")
		return len(line), nil
	case strings.HasPrefix(s, "/*"):
		end := strings.Index(s[2:], "*/")
		if end < 0 {
			return 0, errors.New("the comment that opens with /* is not closed")
		}
		return end + 4, nil
	case c == '?':
		return 0, errors.New("? has no value; write a named placeholder such as :item_id")
	case strings.HasPrefix(s, "::"):
		return len(s) - len(strings.TrimLeft(s, ":")), nil
	case c == ':' && nameLength(s[1:]) > 0:
		return 0, nil
	}
	return 1, nil
}

// quoted measures a quoted string or name. A doubled quote needs no care: it
// reads as two strings in a row.
func quoted(s string, closing byte, backslashEscapes bool) (int, error) {
	for i := 1; i < len(s); i++ {
		if s[i] == closing {
			return i + 1, nil
		}
		if s[i] == '\\' && backslashEscapes {
			i++
		}
	}
	return 0, fmt.Errorf("the quote that opens with %c is not closed", s[0])
}

// To MySQL, 1--1 is a subtraction: its -- needs a space behind it.
func startsLineComment(s string, mysql bool) bool {
	if strings.HasPrefix(s, "--") {
		return !mysql || len(s) == 2 || s[2] <= ' '
	}
	return mysql && s[0] == '#'
}

func nameLength(s string) int {
	for i := range len(s) {
		c := s[i]
		letter := c == '_' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || c >= 0x80
		if digit := '0' <= c && c <= '9'; !letter && (!digit || i == 0) {
			return i
		}
	}
	return len(s)
}
