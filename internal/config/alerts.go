package config

import (
	"net/mail"
	"net/url"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/belfry-cron/belfry/internal/alert"
	"github.com/belfry-cron/belfry/runner/bell"
)

const (
	underAlerts = "under `alerts:`"
	underEmail  = "under `email:`"
)

var notAlertKeys = map[string]string{
	"url": "under `webhook:`", "smtp": underEmail, "from": underEmail, "to": underEmail,
	"base_url": atTheTop, "alert_after": underATask, "grace": underATask,
}

// alerts reads `alerts`, which comes after base_url.
func (r *reader) alerts(v value) {
	a := &r.config.Alerts
	a.BaseURL = r.config.BaseURL
	v.fields([]field{
		{"webhook", into(&a.Webhook, value.webhook)},
		{"email", into(&a.Email, value.email)},
		{"heartbeat", into(&a.Heartbeat, value.secretURL)},
		{"mute", func(v value) {
			for _, member := range v.list() {
				a.Mute = append(a.Mute, choice(bell.Kinds...)(member))
			}
		}},
	}, notAlertKeys)
	for _, secret := range a.Secrets() {
		r.hide(secret)
	}
}

func (v value) webhook() (address string) {
	if v.node.Kind == yaml.ScalarNode {
		v.fail(`write the address under its own key, as in {url: "${CHAT_WEBHOOK}"}`)
		return ""
	}
	read := v.r.faultless(func() { v.fields([]field{{"url", into(&address, value.secretURL)}}, nil) })
	if read && address == "" {
		v.fail("there is no `url`; add the address to call")
	}
	return address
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

func (v value) email() *alert.Email {
	var e alert.Email
	read := v.r.faultless(func() {
		v.fields([]field{
			{"smtp", into(&e.SMTP, value.smtp)},
			{"from", into(&e.From, value.mailbox)},
			{"to", into(&e.To, each(value.mailbox))},
		}, nil)
	})
	if read && (e.SMTP == "" || e.From == "" || len(e.To) == 0) {
		v.fail(`write smtp, from and to, as in {smtp: "${SMTP_URL}", from: belfry@example.com, to: [ops@example.com]}`)
	}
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
