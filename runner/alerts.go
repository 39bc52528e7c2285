package runner

import (
	"context"

	"github.com/belfry-cron/belfry/internal/alert"
)

type (
	// Alerts says where notifications are sent. Its fields are BaseURL, Webhook,
	// Email, Heartbeat and Mute, as in belfry.yaml.
	Alerts = alert.Config
	// Email is the mail channel of Alerts: an SMTP URL, From and To.
	Email = alert.Email
)

// ErrNoAlerts says that neither a webhook nor e-mail is configured.
var ErrNoAlerts = alert.ErrNoChannel

// TestAlert queues a test alert for each of AlertChannels, and returns the jobs
// in that order. Each has one attempt, so its end tells whether the channel works.
func (r *Runner) TestAlert(ctx context.Context, who string) (jobIDs []int64, err error) {
	return r.alerts.Test(ctx, who)
}

// AlertChannels names the channels that are configured: "webhook", "email".
func (r *Runner) AlertChannels() []string { return r.alerts.Channels() }
