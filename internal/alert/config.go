// Package alert turns notifications into jobs that send them by
// webhook and e-mail, and calls the outside heartbeat.
package alert

import (
	"errors"
	"fmt"
	"net/mail"
	"net/url"
	"slices"

	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/bell"
)

// Config says where alerts go. The zero Config sends none. As runner.Alerts, its fields and those of Email are API.
type Config struct {
	// BaseURL is the dashboard's address. Without it alerts have no link.
	BaseURL string
	// Webhook is a URL that takes each alert as JSON.
	Webhook string
	Email   *Email
	// Heartbeat is a URL that is called each minute while the scheduler is healthy.
	Heartbeat string
	// Mute has the kinds that are shown in the dashboard and not sent.
	Mute []bell.Kind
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
		{"base_url", c.BaseURL}, {"alerts.webhook.url", c.Webhook}, {"alerts.heartbeat", c.Heartbeat},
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
	if c.Email == nil {
		return nil
	}
	return c.Email.validate()
}

func isWebURL(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != ""
}

func (e Email) validate() error {
	if err := CheckSMTP(e.SMTP); err != nil {
		return fmt.Errorf("alerts.email.smtp: %w", err)
	}
	if _, err := mail.ParseAddress(e.From); err != nil {
		return fmt.Errorf("alerts.email.from: %q is not an e-mail address", e.From)
	}
	if len(e.To) == 0 {
		return errors.New("alerts.email.to needs at least one address")
	}
	for _, to := range e.To {
		if _, err := mail.ParseAddress(to); err != nil {
			return fmt.Errorf("alerts.email.to: %q is not an e-mail address", to)
		}
	}
	return nil
}

// Secrets returns the values to keep out of pages, errors and logs.
func (c Config) Secrets() []string {
	var found []string
	for _, address := range []string{c.Webhook, c.Heartbeat} {
		found = append(found, address)
		found = append(found, action.HTTP{URL: address}.Secrets()...)
	}
	if c.Email != nil {
		if s, err := parseSMTP(c.Email.SMTP); err == nil && s.password != "" {
			found = append(found, c.Email.SMTP, s.password)
		}
	}
	return slices.DeleteFunc(found, func(s string) bool { return s == "" })
}
