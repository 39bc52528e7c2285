package alert_test

import (
	"strings"
	"testing"

	"github.com/belfry-cron/belfry/internal/alert"
	"github.com/belfry-cron/belfry/runner/bell"
)

func TestValidateNamesTheFaultButNoSecret(t *testing.T) {
	email := func(smtp string, to ...string) alert.Config {
		return alert.Config{Email: &alert.Email{SMTP: smtp, From: "Belfry <belfry@example.com>", To: to}}
	}
	for want, c := range map[string]alert.Config{
		"alerts.webhook.url": {Webhook: "chat.example.com/hunter22"},
		"alerts.heartbeat":   {Heartbeat: "https://%hunter22"},
		"alerts.mute":        {Mute: []bell.Kind{"CRON_NOTHING"}},
		"percent-encoded":    email("smtp://ops:25/hunter22@mail.example.com"),
		"the port":           email("smtps://ops:hunter22@mail.example.com:70000"),
		"the only option":    email("smtps://mail.example.com?tls=off"),
		"at least one":       email("smtp://mail.example.com:25?tls=off"),
		"not an e-mail":      email("SMTP://ops@example.com:hunter22@mail.example.com/", "ops@example.com\r\nBcc: x@example.com"),
	} {
		if err := c.Validate(); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter22") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
