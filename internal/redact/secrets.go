package redact

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Mark stands where a secret was.
const Mark = "[redacted]"

// A short value turns up in ordinary text by chance. Below minSecret bytes it
// is not hidden at all, and below minEmbedded only as a word of its own.
const (
	minSecret   = 4
	minEmbedded = 8
)

var secretName = regexp.MustCompile(`(?i)token|secret|passw|credential|cookie|signature|webhook|authorization|apikey|` +
	`(^|[_-])(key|pass|pwd|auth|sig|dsn)$`)

// IsSecretName reports whether a variable's name says that it holds a secret.
func IsSecretName(variable string) bool { return secretName.MatchString(variable) }

// Secrets is a set of values to keep out of pages, stored errors and logs. It
// is safe for concurrent use. The zero value, like a nil pointer, hides none.
type Secrets struct {
	mu     sync.RWMutex
	values []string
}

// Add makes Scrub hide the values, also as a URL would spell them.
func (s *Secrets) Add(values ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, value := range values {
		value = strings.TrimSpace(value)
		if len(value) < minSecret {
			continue
		}
		for _, form := range []string{value, url.QueryEscape(value), url.PathEscape(value)} {
			if !slices.Contains(s.values, form) {
				s.values = append(s.values, form)
			}
		}
	}
}

// Scrub replaces each secret in text with Mark. Secrets that overlap share one
// mark, so that no part of either is left.
func (s *Secrets) Scrub(text string) string {
	spans := s.find(text)
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	done := 0
	for _, sp := range spans {
		if sp.start >= done {
			out.WriteString(text[done:sp.start])
			out.WriteString(Mark)
		}
		done = max(done, sp.end)
	}
	out.WriteString(text[done:])
	return out.String()
}

type span struct{ start, end int }

func (s *Secrets) find(text string) []span {
	if s == nil {
		return nil
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	var spans []span
	for _, value := range s.values {
		for from := 0; ; {
			i := strings.Index(text[from:], value)
			if i < 0 {
				break
			}
			sp := span{from + i, from + i + len(value)}
			if len(value) >= minEmbedded || standsAlone(text, sp) {
				spans = append(spans, sp)
			}
			from = sp.start + 1
		}
	}
	return spans
}

func standsAlone(text string, sp span) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:sp.start])
	after, _ := utf8.DecodeRuneInString(text[sp.end:])
	return !inWord(before) && !inWord(after)
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
