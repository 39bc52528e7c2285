package redact_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/belfry-cron/belfry/internal/redact"
)

func TestScrub(t *testing.T) {
	var secrets redact.Secrets
	secrets.Add("", "a", "the", "shop", "p@ss w/rd", "0123456789", "56789abcdef")
	for text, want := range map[string]string{
		"the eshop has a shopper":  "the eshop has a shopper",
		"mysql://app:shop@db/":     "mysql://app:[redacted]@db/",
		"x0123456789x":             "x[redacted]x",
		"0123456789abcdef!":        "[redacted]!",
		"p@ss w/rd p%40ss+w%2Frd.": "[redacted] [redacted].",
	} {
		if got := secrets.Scrub(text); got != want {
			t.Errorf("Scrub(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestSummary(t *testing.T) {
	var secrets redact.Secrets
	secrets.Add("s3cr3t-t0ken", "two\nline secret")
	filler := strings.Repeat("é", 249) + " "
	for text, want := range map[string]string{
		"\r\n first \r\nsecond":            "first",
		"a\xff\x00😀":                       "a\uFFFD\uFFFD😀",
		"to <buyer17+x@mail.example.com>.": "to <b***@mail.example.com>.",
		"'žlutý@příklad.example'":          "'ž***@příklad.example'",
		"root@10.0.0.1 needs pad@1.3.0":    "root@10.0.0.1 needs pad@1.3.0",
		"key two\nline secret":             "key [redacted]",
		filler + "buyer17@example.com":     filler + "b***@",
		filler + "s3cr3t-t0ken":            filler + "[reda",
	} {
		if got := secrets.Summary(text, 255); got != want {
			t.Errorf("Summary(%q) = %q, want %q", text, got, want)
		}
	}
}

func FuzzAnyBytesAreSafeToStore(f *testing.F) {
	f.Add([]byte("a\xff\x00😀😀😀😀😀😀😀😀😀\xf0\x9f"))
	f.Fuzz(func(t *testing.T, b []byte) {
		var none *redact.Secrets
		summary := none.Summary(string(b), 8)
		if utf8.RuneCountInString(summary) > 8 || strings.ContainsAny(summary, "\r\n") {
			t.Errorf("%q is not one short line", summary)
		}
		for _, text := range []string{summary, redact.Text(b)} {
			if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
				t.Errorf("%q cannot be stored", text)
			}
		}
	})
}
