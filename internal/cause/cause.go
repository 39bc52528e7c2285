// Package cause groups errors that differ only in ids and numbers.
package cause

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"
)

// varying matches a masked address, a UUID, or any word with a digit in it.
var varying = regexp.MustCompile(`\S*\*\*\*@[\pL\pN.-]*[\pL\pN]|(?i:[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})|` +
	`-?[\pL_]*\pN[\pL\pN_]*([.,:/-]\pN[\pL\pN_]*)*`)

// Of returns a short key that like errors share. id is that of the item which
// failed, if there is one.
func Of(code, text, id string) string {
	if strings.TrimSpace(id) != "" && !strings.ContainsAny(id, "0123456789") {
		text = replaceWord(text, id)
	}
	sum := sha256.Sum256([]byte(code + "\n" + varying.ReplaceAllString(text, "#")))
	return hex.EncodeToString(sum[:8])
}

func replaceWord(text, word string) string {
	whole, err := regexp.Compile(`(^|[^\pL\pN])` + regexp.QuoteMeta(word) + `($|[^\pL\pN])`)
	if err != nil {
		// The id is not UTF-8, so it cannot be in the text.
		return text
	}
	return whole.ReplaceAllString(text, "$1#$2")
}
