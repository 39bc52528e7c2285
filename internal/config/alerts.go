package config

import (
	"net/mail"
	"net/url"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/belfry-cron/belfry/internal/alert"
	"github.com/belfry-cron/belfry/runner/bell"
)

const (
	underWebhook = "under `webhook:`"
	underARoute  = "in an entry of `routes:`"
	underAlerts  = "under `alerts:`"
	underEmail   = "under `email:`"
)

var notAlertKeys = map[string]string{
	"url": underWebhook, "format": underWebhook, "match": underARoute, "kinds": underARoute,
	"smtp": underEmail, "from": underEmail, "to": underEmail,
	"base_url": atTheTop, "alert_after": underATask, "grace": underATask,
}

// alerts reads `alerts`, which comes after base_url.
func (r *reader) alerts(v value) {
	a := &r.config.Alerts
	a.BaseURL = r.config.BaseURL
	var email, routes value
	v.fields([]field{
		{"webhook", func(v value) { a.Webhook, a.WebhookFormat = v.webhook() }},
		{"email", keep(&email)},
		{"routes", keep(&routes)},
		{"heartbeat", into(&a.Heartbeat, value.secretURL)},
		{"mute", func(v value) {
			for _, member := range v.list() {
				a.Mute = append(a.Mute, choice(bell.Kinds...)(member))
			}
		}},
	}, notAlertKeys)
	emailRead := r.faultless(func() { a.Email = email.email() })
	if routes.given() {
		for _, member := range routes.list() {
			a.Routes = append(a.Routes, member.route(a.Email))
		}
	}
	servesRoutes := slices.ContainsFunc(a.Routes, func(route alert.Route) bool { return route.Email != nil })
	if e := a.Email; e != nil && emailRead && (e.SMTP == "" || e.From == "" || len(e.To) == 0 && !servesRoutes) {
		email.fail(`write smtp, from and to, as in {smtp: "${SMTP_URL}", from: belfry@example.com, to: [ops@example.com]}`)
	}
	for _, secret := range a.Secrets() {
		r.hide(secret)
	}
}

func (v value) webhook() (address string, format alert.Format) {
	if v.node.Kind == yaml.ScalarNode {
		v.fail(`write the address under its own key, as in {url: "${CHAT_WEBHOOK}"}`)
		return "", ""
	}
	read := v.r.faultless(func() {
		v.fields([]field{
			{"url", into(&address, value.secretURL)},
			{"format", into(&format, choice(alert.Formats...))},
		}, nil)
	})
	if read && address == "" {
		v.fail("there is no `url`; add the address to call")
	}
	return address, format
}

// secretURL reads a web address that no message quotes.
func (v value) secretURL() string {
	text, ok := v.tryText()
	if !ok {
		return ""
	}
	text = strings.TrimSpace(text)
	if u, err := url.Parse(text); err != nil || !isWeb(u) {
		v.fail("write an address that starts with https:// or http://, or remove the key")
	}
	return text
}

// email leaves it to its caller to say which keys are required.
func (v value) email() *alert.Email {
	if !v.given() {
		return nil
	}
	var e alert.Email
	v.fields([]field{
		{"smtp", into(&e.SMTP, value.smtp)},
		{"from", into(&e.From, value.mailbox)},
		{"to", into(&e.To, each(value.mailbox))},
	}, nil)
	return &e
}

func (v value) smtp() string {
	address, ok := v.tryText()
	if !ok {
		return ""
	}
	address = strings.TrimSpace(address)
	if err := alert.CheckSMTP(address); err != nil {
		v.fail("%v", err)
	}
	return address
}

func (v value) mailbox() string {
	return convert(v, "one e-mail address; write ops@example.com, or under `to` a list of them", func(s string) (string, bool) {
		_, err := mail.ParseAddress(s)
		return s, err == nil
	})
}
