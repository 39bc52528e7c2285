package runner

import (
	"context"

	"github.com/belfry-cron/belfry/internal/alert"
)

type (
	// Alerts says where notifications are sent. Its fields are BaseURL, Webhook,
	// WebhookFormat, Email, Heartbeat, Mute and Routes, as in belfry.yaml.
	Alerts = alert.Config
	// Email is the mail channel of Alerts: an SMTP URL, From and To.
	Email = alert.Email
	// AlertRoute sends the alerts whose name is like one of Match, and whose kind is among Kinds,
	// to its own Webhook (in WebhookFormat) and Email as well. An empty Match or Kinds takes all.
	AlertRoute = alert.Route
	// WebhookFormat is the shape of a webhook's body.
	WebhookFormat = alert.Format
)

// The formats of a webhook. Slack is the default, and is also the one for Mattermost and for programs.
const (
	Slack   = alert.Slack
	Discord = alert.Discord
	Teams   = alert.Teams
)

// ReplaceAlerts puts alerts in place of Options.Alerts. An alert that waits for a channel goes to that channel's new
// address, and one whose channel is gone waits until a node has it again. If alerts is not valid, nothing changes.
func (r *Runner) ReplaceAlerts(ctx context.Context, alerts Alerts) error {
	return r.alerts.Replace(ctx, alerts)
}

// ErrNoAlerts says that neither a webhook nor e-mail is configured.
var ErrNoAlerts = alert.ErrNoChannel

// TestAlert queues a test alert for each of AlertChannels, and returns the jobs
// in that order. Each has one attempt, so its end tells whether the channel works.
func (r *Runner) TestAlert(ctx context.Context, who string) (jobIDs []int64, err error) {
	return r.alerts.Test(ctx, who)
}

// AlertChannels names the channels that are configured: "webhook", "email", and those of
// routes, such as "webhook.shop_a". It leaves out one that only repeats the addresses of others.
func (r *Runner) AlertChannels() []string { return r.alerts.Channels() }
