package redact_test

import (
	"testing"

	"github.com/belfry-cron/belfry/internal/redact"
)

func TestASummaryHasNoColours(t *testing.T) {
	var secrets redact.Secrets
	secrets.Add("s3cr3t-t0ken")
	got := secrets.Summary("\x1b[31m\nbad key\x1b[0m s3cr3t-\x1b[1mt0ken for \x1b[4mbob\x1b[0m@example.com", 255)
	if want := "bad key [redacted] for b***@example.com"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
