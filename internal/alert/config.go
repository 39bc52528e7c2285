// Package alert turns notifications into jobs that send them by
// webhook and e-mail, and calls the outside heartbeat.
package alert

import (
	"errors"
	"fmt"
	"net/mail"
	"net/url"
	"slices"

	"github.com/belfry-cron/belfry/internal/event"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/bell"
)

// Config says where alerts go. The zero Config sends none. As runner.Alerts, its fields and those of Email and Route are API.
type Config struct {
	// BaseURL is the dashboard's address. Without it alerts have no link.
	BaseURL string
	// Webhook is a URL that takes each alert as JSON.
	Webhook string
	// WebhookFormat is Slack unless set.
	WebhookFormat Format
	// Email needs no To if it is there only to give routes its SMTP and From.
	Email *Email
	// Heartbeat is a URL that is called each minute while the scheduler is healthy.
	Heartbeat string
	// Mute has the kinds that are shown in the dashboard and not sent, by any route either.
	Mute []bell.Kind
	// Routes send the alerts that they match to further channels.
	Routes []Route
}

// Email is the mail channel.
type Email struct {
	// SMTP is smtp://user:password@host:587, which uses STARTTLS, or smtps://user:password@host:465.
	SMTP, From string
	To         []string
}

// Validate says what is wrong, without repeating a URL.
func (c Config) Validate() error {
	for _, field := range []struct{ key, value string }{
		{"base_url", c.BaseURL}, {"alerts.heartbeat", c.Heartbeat},
	} {
		if field.value != "" && !isWebURL(field.value) {
			return fmt.Errorf("%s must be a URL that starts with http:// or https://", field.key)
		}
	}
	for _, kind := range c.Mute {
		if !slices.Contains(bell.Kinds, kind) {
			return fmt.Errorf("alerts.mute: %q is not one of %v", kind, bell.Kinds)
		}
	}
	routes := c.routes()
	if err := routes[0].validate(); err != nil {
		return fmt.Errorf("alerts.%w", err)
	}
	for i, r := range routes[1:] {
		if r.Webhook == "" && r.Email == nil {
			return fmt.Errorf("alerts.routes[%d] needs a webhook or an email", i)
		}
		if err := r.validate(); err != nil {
			return fmt.Errorf("alerts.routes[%d].%w", i, err)
		}
	}
	return nil
}

// HasChannel reports whether any alert can be sent.
func (c Config) HasChannel() bool { return len(channelsOf(c)) > 0 }

// SentKinds lists the kinds that become alerts.
func SentKinds() []bell.Kind {
	return slices.DeleteFunc(slices.Clone(bell.Kinds), func(kind bell.Kind) bool { return event.Kind(kind).Traits().NeverSent })
}

func isWebURL(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != ""
}

func (e Email) validate() error {
	if err := CheckSMTP(e.SMTP); err != nil {
		return fmt.Errorf("email.smtp: %w", err)
	}
	if _, err := mail.ParseAddress(e.From); err != nil {
		return fmt.Errorf("email.from: %q is not an e-mail address", e.From)
	}
	if len(e.To) == 0 {
		return errors.New("email.to needs at least one address")
	}
	for _, to := range e.To {
		if _, err := mail.ParseAddress(to); err != nil {
			return fmt.Errorf("email.to: %q is not an e-mail address", to)
		}
	}
	return nil
}

// Secrets returns the values to keep out of pages, errors and logs.
func (c Config) Secrets() []string {
	addresses := []string{c.Heartbeat}
	emails := []*Email{c.Email}
	for _, r := range c.routes() {
		addresses = append(addresses, r.Webhook)
		emails = append(emails, r.Email)
	}
	var found []string
	for _, address := range addresses {
		found = append(found, address)
		found = append(found, action.HTTP{URL: address}.Secrets()...)
	}
	for _, e := range emails {
		if e == nil {
			continue
		}
		if s, err := parseSMTP(e.SMTP); err == nil && s.password != "" {
			found = append(found, e.SMTP, s.password)
		}
	}
	return slices.DeleteFunc(found, func(s string) bool { return s == "" })
}
