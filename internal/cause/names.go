package cause

import (
	"regexp"
	"strings"
)

const (
	capitalised = `\p{Lu}[\pL\pM\pN'’.-]*`
	// properName is Jana Nováková, Ludwig van Beethoven or Smith & Sons.
	properName = capitalised + `(?: (?:(?:van|von|der|den|de|da|del|di|la|le|&) )*` + capitalised + `)*`
)

var (
	// named matches what follows "named" or "called": a name, or else the rest of its clause.
	named = regexp.MustCompile(`\b((?:no|a|an|the|any|unknown) \pL+ (?:named|called)|named|(?:with|by)(?: the)? name) ` +
		`(?:` + properName + `|[^\s'"][^;:(]*)`)
	// person matches a name that follows a word for its bearer.
	person = regexp.MustCompile(`\b((?i:customer|user|client|buyer|recipient|member|employee|supplier|company|` +
		`product|city|name)):? ` + properName)
	// quoted matches a quoted value with the word before it. JSON's quotes have no space there.
	quoted = regexp.MustCompile(`(?:module named|\S+) (?:"[^"]*"|'(?:\pL'\pL|[^'])*'|“[^”]*”|‘[^’]*’)`)
	// beforeConstant matches a word after which a quotation is part of the program, or another program's error.
	beforeConstant = regexp.MustCompile(`(?i)(class|column|table|function|method|property|attribute|key|index|constraint|` +
		`module|command|said|says|answered|returned|error|status|reason|message|exception):?$`)
)

// withoutNames puts # for each name of a person or a thing that text marks as one.
func withoutNames(text string) string {
	text = quoted.ReplaceAllStringFunc(text, func(match string) string {
		word, _, _ := strings.Cut(match, " ")
		if beforeConstant.MatchString(word) {
			return match
		}
		return word + " '#'"
	})
	text = named.ReplaceAllString(text, "$1 #")
	return person.ReplaceAllString(text, "$1 #")
}
