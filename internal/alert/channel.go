package alert

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/event"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/job"
)

const (
	sendTimeout = 15 * time.Second
	// maxAttempts lasts for about a day.
	maxAttempts = 30
	// notifyFrom is the first attempt whose failure makes a notification.
	notifyFrom = 3
	// notifyQuiet is the least time between two such notifications for a channel.
	notifyQuiet = time.Hour
	maxError    = 500
)

var backoff = []time.Duration{
	10 * time.Second, 30 * time.Second, time.Minute, 2 * time.Minute,
	5 * time.Minute, 10 * time.Minute, 30 * time.Minute, time.Hour,
}

// channel is one way to send an alert.
type channel struct {
	name string
	send func(context.Context, message) error
}

func channelsOf(c Config) (channels []channel) {
	if c.Webhook != "" {
		post := func(ctx context.Context, m message) error { return postWebhook(ctx, c.Webhook, m) }
		channels = append(channels, channel{"webhook", post})
	}
	if c.Email != nil {
		channels = append(channels, channel{"email", c.Email.send})
	}
	return channels
}

func (c channel) typeName() string { return "belfry.alert." + c.name }

// jobType sends one alert at a time, which keeps them in order and leaves the other channel its worker.
func (s *Sender) jobType(c channel) job.Type {
	return job.Type{
		Name: c.typeName(), MaxAttempts: maxAttempts, Backoff: backoff, Concurrency: 1,
		Action: action.Func(func(ctx context.Context, in action.Input) error {
			var m message
			if err := json.Unmarshal(in.Payload, &m); err != nil {
				return action.Permanent(err)
			}
			err := c.send(ctx, m)
			if err != nil && ctx.Err() == nil && (in.Attempt >= notifyFrom || m.Kind == kindTest) {
				err = errors.Join(err, s.notifyFailure(ctx, c, in.JobID, err))
			}
			return err
		}),
	}
}

func (s *Sender) notifyFailure(ctx context.Context, c channel, jobID int64, cause error) error {
	return s.node.DB.Tx(ctx, func(tx *db.Tx) error {
		if err := tx.LockAlerts(ctx); err != nil {
			return err
		}
		failed := event.AlertFailed{Channel: c.name, JobID: jobID, Error: s.node.Secrets.Summary(cause.Error(), maxError)}
		first, err := admit(ctx, tx, failed.Notification(), tx.Now, notifyQuiet)
		if err != nil || !first {
			return err
		}
		return event.Write(ctx, tx, failed)
	})
}
