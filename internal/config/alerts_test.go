package config

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/alert"
	"github.com/belfry-cron/belfry/runner/bell"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/task"
)

func TestAlertsAndTheirSecrets(t *testing.T) {
	const text = `
alerts:
  webhook: {url: "https://chat.example.com/hooks/one"}
  email: {smtp: "smtp://belfry:hunter2@mail.example.com", from: Belfry <belfry@example.com>, to: ops@example.com}
  heartbeat: https://ping.example.com/two
  mute: [cron_task_recovered]
tasks: {a: {command: x}}
`
	c := mustLoad(t, text+"base_url: https://ops.example.com/\n")
	equal(t, "alerts", alert.Config{
		BaseURL: "https://ops.example.com", Webhook: "https://chat.example.com/hooks/one",
		Heartbeat: "https://ping.example.com/two",
		Email: &alert.Email{
			SMTP: "smtp://belfry:hunter2@mail.example.com",
			From: "Belfry <belfry@example.com>", To: []string{"ops@example.com"},
		},
		Mute: []bell.Kind{bell.TaskRecovered},
	}, c.Alerts)
	for _, secret := range []string{"hunter2", c.Alerts.Webhook, c.Alerts.Heartbeat} {
		if !slices.Contains(c.Secrets, secret) || !slices.Contains(command(c, 0).Hide, secret) {
			t.Errorf("%s is not kept secret", secret)
		}
	}

	unlinked := mustLoad(t, text)
	if slices.Contains(c.NeedsRestart(unlinked), "alerts") {
		t.Error("changed alerts need a restart")
	}
	for config, want := range map[*Config]bool{c: false, unlinked: true} {
		advice := strings.Join(config.advise(observations{}), "\n")
		equal(t, "advice on base_url", want, strings.Contains(advice, "base_url is empty"))
	}
}

func TestDatesAndExpectedRuns(t *testing.T) {
	c := mustLoad(t, `
tasks:
  pay: {command: x, schedule: "@daily", once_per_date: Success, dates: previous_week, catch_up: dates, alert_after: 3, grace: 1h}
  clean: {command: x, expect: "30 3 * * *", grace: 20m}
`)
	pay, own, outside := c.Tasks[0], c.Schedules[0], c.Schedules[1]
	if pay.OncePerDate != task.OnceSuccess || pay.Dates != task.PreviousWeek || pay.AlertAfter != 3 {
		t.Errorf("the task is %+v", pay)
	}
	if own.Expect || own.CatchUp != schedule.Dates || own.Grace != time.Hour {
		t.Errorf("the schedule is %+v", own)
	}
	if !outside.Expect || outside.Spec.String() != "30 3 * * *" || outside.Grace != 20*time.Minute {
		t.Errorf("the expectation is %+v", outside)
	}
}

func TestFaultsInDatesAndAlerts(t *testing.T) {
	const (
		shell = "tasks:\n  a:\n    command: x\n"
		job   = "jobs:\n  a:\n    command: x\n"
		email = "alerts:\n  email:\n    smtp: smtp://mail\n    from: a@example.com\n"
	)
	for _, c := range []faultCase{
		{shell + "    schedule: every 1m\n    expect: every 1m", 5, "already a `schedule` on line 4"},
		{shell + "    expect: sometimes", 4, "`expect`"},
		{shell + "    expect: every 1m\n    retries: 5m", 5, "adjusts a `schedule`"},
		{shell + "    expect: every 1m\n    catch_up: dates", 5, "adjusts a `schedule`"},
		{shell + "    grace: 5m", 4, "add `schedule` or `expect`"},
		{shell + "    once_per_date: true", 4, "any, success"},
		{shell + "    dates: last_week", 4, "yesterday, previous_week, previous_month"},
		{shell + "    alert_after: 0", 4, "from 1 up"},
		{job + "    expect: every 1m", 4, "goes under a task"},
		{job + "    schedule: every 1m\n    catch_up: dates", 5, "once, none"},

		{"heartbeat: https://x/hunter2", 1, "goes under `alerts:`"},
		{"alerts:\n  webhook: https://x/hunter2", 2, "under its own key"},
		{"alerts:\n  webhook: {}", 2, "no `url`"},
		{"alerts:\n  webhook: {url: x/hunter2}", 2, "https://"},
		{"alerts:\n  heartbeat: ''", 2, "or remove the key"},
		{"alerts:\n  mute:\n    - CRON_JOB_FAILED\n    - RECOVERED", 4, "CRON_TASK_RECOVERED"},
		{"alerts:\n  smtp: smtp://u:hunter2@h", 2, "goes under `email:`"},
		{"alerts:\n  email: smtp://u:hunter2@h", 2, "`key: value` pairs"},
		{"alerts:\n  email: {smtp: 'u:hunter2@h'}", 2, "smtp://"},
		{email, 2, "write smtp, from and to"},
		{email + "    to: []", 5, "empty"},
		{email + "    to: a@example.com, b@example.com", 5, "a list of them"},
	} {
		t.Run(c.want, c.check)
	}
}
