package config

import (
	"slices"
	"strings"
	"testing"

	"github.com/belfry-cron/belfry/internal/alert"
	"github.com/belfry-cron/belfry/runner/bell"
)

func TestRoutesTheirSecretsAndAdvice(t *testing.T) {
	c := mustLoad(t, `
alerts:
  email: {smtp: "smtp://belfry:hunter2@mail.example.com", from: belfry@example.com}
  mute: [CRON_TASK_RECOVERED]
  routes:
    - {match: shop_a.*, webhook: {url: "https://chat.example.com/a", format: Discord}, email: {to: a@example.com}}
    - match: [shop_b, "shop_a.f*"]
      kinds: [cron_task_failed, CRON_TASK_RECOVERED]
      email: {smtp: "smtp://b:hunter3@b.example.com", to: [b@example.com]}
tasks: {shop_a.feed: {command: x}}
`)
	equal(t, "routes", []alert.Route{
		{
			Match: []string{"shop_a.*"}, Webhook: "https://chat.example.com/a", WebhookFormat: alert.Discord,
			Email: &alert.Email{To: []string{"a@example.com"}},
		},
		{
			Match: []string{"shop_b", "shop_a.f*"}, Kinds: []bell.Kind{bell.TaskFailed, bell.TaskRecovered},
			Email: &alert.Email{SMTP: "smtp://b:hunter3@b.example.com", To: []string{"b@example.com"}},
		},
	}, c.Alerts.Routes)
	must(t, c.Alerts.Validate())
	for _, secret := range []string{"hunter2", "hunter3", "https://chat.example.com/a"} {
		if !slices.Contains(c.Secrets, secret) || !slices.Contains(command(c, 0).Hide, secret) {
			t.Errorf("%s is not kept secret", secret)
		}
	}
	advice := strings.Join(c.advise(observations{}), "\n")
	for part, want := range map[string]bool{
		":7: no task, job type, pool or service here has a name like shop_b;": true,
		":7: CRON_TASK_RECOVERED is muted":                                    true,
		"base_url is empty":                                                   true,
		"a name like shop_a":                                                  false,
	} {
		equal(t, part, want, strings.Contains(advice, part))
	}
}

func TestFaultsInRoutes(t *testing.T) {
	const (
		routes = "alerts:\n  routes:\n"
		hook   = routes + "    - webhook: {url: 'https://x/hunter2'}\n      "
	)
	for _, c := range []faultCase{
		{routes + "    - match: a.*", 3, "leads nowhere"},
		{routes + "    - https://x/hunter2", 3, "`key: value` pairs"},
		{routes + "    - {url: 'https://x/hunter2'}", 3, "goes under `webhook:`"},
		{routes + "    - webhook: {url: 'https://x/hunter2', format: telegram}", 3, "slack, discord, teams"},
		{routes + "    - email: {to: a@example.com}", 3, "write `smtp` and `from` here"},
		{routes + "    - email: {smtp: 'smtp://mail', from: a@example.com}", 3, "there is no `to`"},
		{hook + "match: Shop A", 4, "not a pattern"},
		{hook + "match:", 4, "to match everything"},
		{hook + "match: []", 4, "the list is empty"},
		{hook + "kinds: [CRON_TASK_FAILD]", 4, "did you mean `CRON_TASK_FAILED`?"},
		{hook + "kinds: node_lost", 4, "did you mean `CRON_NODE_LOST`?"},
		{hook + "kinds: [CRON_ALERT_FAILED]", 4, "never sent"},
		{"alerts:\n  match: a.*", 2, "in an entry of `routes:`"},
	} {
		t.Run(c.want, c.check)
	}
}
