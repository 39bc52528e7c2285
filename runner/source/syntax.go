package source

import (
	"errors"
	"fmt"
	"strings"
)

// syntax is how an engine writes quotes and comments.
type syntax struct {
	backslashEscapes bool // in a string, \' is a quote and not its end
	bracketNames     bool // [a name] is quoted
	hashComments     bool // # starts a comment
	dashesNeedSpace  bool // 1--1 is a subtraction
	codeComments     bool // the server runs what is inside /*! … */
}

type tokenKind int

const (
	spaceToken       tokenKind = iota // white space or a comment
	wordToken                         // a keyword or a bare name
	quotedToken                       // a string or a quoted name
	placeholderToken                  // :name
	codeCommentToken                  // /*! … */
	symbolToken                       // anything else
)

// A token is a piece of SQL. The tokens of a query, joined, are the query.
type token struct {
	kind tokenKind
	text string
}

func (x syntax) tokens(query string) ([]token, error) {
	var all []token
	for i := 0; i < len(query); {
		kind, length, err := x.measure(query[i:])
		if err != nil {
			return nil, fmt.Errorf("line %d of the SQL: %w", 1+strings.Count(query[:i], "\n"), err)
		}
		all = append(all, token{kind, query[i : i+length]})
		i += length
	}
	return all, nil
}

// measure returns the kind and the length of the token that starts s.
func (x syntax) measure(s string) (tokenKind, int, error) {
	switch c := s[0]; {
	case c == '\'' || c == '"':
		return measureQuoted(s, c, x.backslashEscapes)
	case c == '`':
		return measureQuoted(s, c, false)
	case c == '[' && x.bracketNames:
		return measureQuoted(s, ']', false)
	case c <= ' ':
		return spaceToken, 1, nil
	case x.startsLineComment(s):
		line, _, _ := strings.Cut(s, "\n")
		return spaceToken, len(line), nil
	case strings.HasPrefix(s, "/*"):
		end := strings.Index(s[2:], "*/")
		if end < 0 {
			return 0, 0, errors.New("the comment that opens with /* is not closed")
		}
		if x.codeComments && (strings.HasPrefix(s, "/*!") || strings.HasPrefix(s, "/*M!")) {
			return codeCommentToken, end + 4, nil
		}
		return spaceToken, end + 4, nil
	case c == '?':
		return 0, 0, errors.New("? has no value; write a named placeholder such as :item_id")
	case strings.HasPrefix(s, "::"):
		return symbolToken, len(s) - len(strings.TrimLeft(s, ":")), nil
	case c == ':' && nameLength(s[1:]) > 0:
		return placeholderToken, 1 + nameLength(s[1:]), nil
	case nameLength(s) > 0:
		return wordToken, nameLength(s), nil
	}
	return symbolToken, 1, nil
}

// measureQuoted reads a doubled quote as two strings in a row, which comes to the same.
func measureQuoted(s string, closing byte, backslashEscapes bool) (tokenKind, int, error) {
	for i := 1; i < len(s); i++ {
		if s[i] == closing {
			return quotedToken, i + 1, nil
		}
		if s[i] == '\\' && backslashEscapes {
			i++
		}
	}
	return 0, 0, fmt.Errorf("the quote that opens with %c is not closed", s[0])
}

func (x syntax) startsLineComment(s string) bool {
	if strings.HasPrefix(s, "--") {
		return !x.dashesNeedSpace || len(s) == 2 || s[2] <= ' '
	}
	return x.hashComments && s[0] == '#'
}

func nameLength(s string) int {
	for i := range len(s) {
		c := s[i]
		letter := c == '_' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || c >= 0x80
		digit := '0' <= c && c <= '9'
		if !letter && (!digit || i == 0) {
			return i
		}
	}
	return len(s)
}
