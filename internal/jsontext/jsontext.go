// Package jsontext spells JSON the way that people read it and search for it.
package jsontext

import (
	"encoding/json"
	"regexp"
	"strings"
	"unicode"
)

// escape matches a pair of surrogates, or any other escape.
var escape = regexp.MustCompile(`\\(?:u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|u\w{4}|.)`)

// Readable is the same JSON without the escapes that it does not need, such as
// PHP's \u00e1 for á and \/ for /. A character that would not show stays escaped.
func Readable(text string) string {
	return unescape(text, func(r rune) bool {
		return unicode.IsPrint(r) && r != '"' && r != '\\' && r != unicode.ReplacementChar
	})
}

func unescape(text string, wanted func(rune) bool) string {
	return escape.ReplaceAllStringFunc(text, func(escaped string) string {
		var plain string
		if json.Unmarshal([]byte(`"`+escaped+`"`), &plain) != nil || !wanted([]rune(plain)[0]) {
			return escaped
		}
		return plain
	})
}

// Contains looks for search in JSON, in any letter case. search may be spelled
// as the JSON is, as [Readable] gives it, or as the text of its strings, and
// with any spacing around JSON's punctuation.
func Contains(text, search string) bool {
	search = fold(search)
	if strings.Contains(fold(text), search) {
		return true
	}
	return strings.Contains(text, `\`) &&
		(strings.Contains(fold(Readable(text)), search) ||
			strings.Contains(fold(unescape(text, func(rune) bool { return true })), search))
}

// fold lowers the case, and drops the white space next to punctuation.
func fold(text string) string {
	const punctuation = "{}[]:,"
	var folded strings.Builder
	needsSpace := false
	for word := range strings.FieldsSeq(strings.ToLower(text)) {
		if needsSpace && !strings.Contains(punctuation, word[:1]) {
			folded.WriteByte(' ')
		}
		folded.WriteString(word)
		needsSpace = !strings.Contains(punctuation, word[len(word)-1:])
	}
	return folded.String()
}
