// Package redact makes text from actions and errors fit to store and show.
package redact

import (
	"regexp"
	"strings"

	"github.com/belfry-cron/belfry/internal/terminal"
)

// Text returns any bytes as text that every engine stores and every page
// shows: NUL and invalid UTF-8 become U+FFFD.
func Text(b []byte) string { return clean(string(b)) }

func clean(s string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
}

// The last label starts with a letter, which leaves root@10.0.0.1 and
// left-pad@1.3.0 alone.
var email = regexp.MustCompile(`([\pL\pN_])[\pL\pM\pN_.%+'-]*@((?:[\pL\pM\pN-]+\.)+\pL[\pL\pM\pN-]+)`)

// Summary returns an error's text as lists and alerts keep it: the first line
// that is not blank, without colours or secrets, with e-mail addresses masked,
// and at most maxChars characters long. The cut comes last, so it never exposes
// half of something that would have been hidden whole.
func (s *Secrets) Summary(text string, maxChars int) string {
	text = s.Scrub(text)
	if plain := terminal.Strip(text); plain != text {
		text = s.Scrub(plain) // a colour may have split a secret
	}
	line := strings.TrimSpace(clean(text))
	if end := strings.IndexAny(line, "\r\n"); end >= 0 {
		line = strings.TrimSpace(line[:end])
	}
	if strings.Contains(line, "@") {
		line = email.ReplaceAllString(line, "$1***@$2")
	}
	chars := 0
	for i := range line {
		if chars >= maxChars {
			return strings.Clone(line[:i])
		}
		chars++
	}
	return line
}
