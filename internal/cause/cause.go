// Package cause groups errors that differ only in ids, numbers and names.
package cause

import (
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"regexp"
	"strconv"
	"strings"
)

// varying matches a masked address, a UUID, or any word with a digit in it.
var varying = regexp.MustCompile(`\S*\*\*\*@[\pL\pN.-]*[\pL\pN]|(?i:[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12})|` +
	`-?[\pL_]*\pN[\pL\pN_]*([.,:/-]\pN[\pL\pN_]*)*`)

// Of returns a short key that like errors share. id is that of the item which
// failed, if there is one. Keys are stored and only ever compared, so one that
// was made by other rules still names its own group.
func Of(code, text, id string) string {
	if strings.TrimSpace(id) != "" && !strings.ContainsAny(id, "0123456789") {
		text = replaceWord(text, id)
	}
	sum := sha256.Sum256([]byte(code + "\n" + withoutNumbers(withoutNames(text))))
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

// withoutNumbers puts # for each match of varying that is not the code of a kind of error.
func withoutNumbers(text string) string {
	var out strings.Builder
	done := 0
	for _, match := range varying.FindAllStringIndex(text, -1) {
		start, end := match[0], match[1]
		if isErrorCode(text[max(start-lookBack, 0):start], text[start:end], text[end:]) {
			continue
		}
		out.WriteString(text[done:start])
		out.WriteByte('#')
		done = end
	}
	out.WriteString(text[done:])
	return out.String()
}

// lookBack is how many bytes before a number can tell what it is.
const lookBack = 32

var (
	beforeCode = regexp.MustCompile(`(?i)\b(errno|error|status|sqlstate|` +
		`(error|exit|status|response)[ _]?code|http(/[\d.]+)?)\W{1,3}$`)
	beforeStatus = regexp.MustCompile(`(?i)\b(answered|returned|replied|responded|response|got|received|code|` +
		`(failed|ended|answered|replied|responded) with)\W{1,3}$`)
	unit = regexp.MustCompile(`^ ?(%|[a-z]+s\b)`)
)

// isErrorCode tells the 503 of "gateway answered 503" from that of "order 503" or "returned 503 rows".
func isErrorCode(before, word, after string) bool {
	const maxCode = 5 // characters, as of an SQLSTATE
	if len(word) > maxCode {
		return false
	}
	status, _ := strconv.Atoi(word)
	phrase := http.StatusText(status)
	if phrase != "" && strings.HasPrefix(after, " "+phrase) {
		return true
	}
	if unit.MatchString(after) {
		return false
	}
	return beforeCode.MatchString(before) || status >= 400 && status < 600 && beforeStatus.MatchString(before)
}
