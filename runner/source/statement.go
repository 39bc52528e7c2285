package source

import (
	"regexp"
	"slices"
	"strings"
)

// A statement is the tokens of one SQL statement, without its semicolon.
type statement []token

// split cuts a text into its statements. One that has a body, such as a trigger,
// has semicolons of its own, so it takes the rest of the text with it.
func (x syntax) split(text string) ([]statement, error) {
	rest, err := x.tokens(text)
	var statements []statement
	for len(rest) > 0 {
		end := slices.Index(rest, token{symbolToken, ";"})
		if end < 0 || statement(rest[:end]).words().opensBody() {
			end = len(rest)
		}
		if next := statement(rest[:end]); slices.ContainsFunc(next, func(t token) bool { return t.kind != spaceToken }) {
			statements = append(statements, next)
		}
		rest = rest[min(end+1, len(rest)):]
	}
	return statements, err
}

// words are a statement's keywords and bare names in upper case, with each @ and each digit outside a name.
type words []string

var (
	codeCommentStart = regexp.MustCompile(`^/\*M?!\d*`)
	codeCommentWord  = regexp.MustCompile(`\w+|@`)
)

func (s statement) words() words {
	var all words
	for _, t := range s {
		switch {
		case t.kind == wordToken, t.kind == symbolToken && strings.ContainsAny(t.text, "@0123456789"):
			all = append(all, strings.ToUpper(t.text))
		case t.kind == codeCommentToken:
			code := codeCommentStart.ReplaceAllString(t.text, "")
			all = append(all, codeCommentWord.FindAllString(strings.ToUpper(code), -1)...)
		}
	}
	return all
}

// at returns the word at an index, or nothing if there are fewer.
func (w words) at(i int) string {
	if i < len(w) {
		return w[i]
	}
	return ""
}

// is reports whether the word at an index is one of these.
func (w words) is(i int, these ...string) bool { return slices.Contains(these, w.at(i)) }

// has reports whether any word is one of these.
func (w words) has(these ...string) bool {
	return slices.ContainsFunc(w, func(word string) bool { return slices.Contains(these, word) })
}

func (w words) opensBody() bool {
	switch w.at(0) {
	case "IF", "CASE", "LOOP", "WHILE", "REPEAT", "FOR", "DECLARE":
		return true
	case "BEGIN":
		return !w.is(1, "", "WORK", "TRANSACTION", "DEFERRED", "IMMEDIATE", "EXCLUSIVE")
	case "CREATE", "ALTER":
		return !w.is(1, "TABLE") && w.has("TRIGGER", "PROCEDURE", "FUNCTION", "EVENT", "PACKAGE")
	}
	return false
}

// onlyRows reports that the statement is of a kind that reads or writes rows, and does nothing else.
func (w words) onlyRows() bool {
	return w.is(0, "SELECT", "INSERT", "UPDATE", "DELETE", "REPLACE", "WITH", "VALUES")
}

// traits are what Belfry must know of a statement before it runs it.
type traits struct {
	verb string // its first word
	// isSelect is set if it can stand as a subquery.
	isSelect bool
	// usesSession is set if it may read or change what a connection remembers: a
	// setting, a variable, a temporary table, a lock or the last id.
	usesSession bool
	// reportsInRows is set if it reports a failure as a row of its result, and not as an error.
	reportsInRows bool
	// needsNoTransaction is set if it fails or does nothing inside a transaction.
	needsNoTransaction bool
	effect             effect
}

// An effect is what a statement does to the transaction around it.
type effect int

const (
	noEffect effect = iota
	commits         // what came before it, and itself
	begins          // a new transaction, and commits the one before
	rollsBack
	autocommitOff
	autocommitOn
)
