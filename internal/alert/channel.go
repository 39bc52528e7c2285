package alert

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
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

// refusal is the error of a receiver that would refuse the alert again.
type refusal struct{ error }

// channel is one way to send an alert.
type channel struct {
	name string
	// send also returns the recipients for whom it must be repeated, although it has reached others.
	send func(context.Context, message) (deferred []string, err error)
}

func channelsOf(c Config) (channels []channel) {
	if c.Webhook != "" {
		post := func(ctx context.Context, m message) ([]string, error) { return nil, postWebhook(ctx, c.Webhook, m) }
		channels = append(channels, channel{"webhook", post})
	}
	if c.Email != nil {
		channels = append(channels, channel{"email", c.Email.send})
	}
	return channels
}

func (c channel) typeName() string { return "belfry.alert." + c.name }

func (c channel) request(m message) job.Request {
	payload, _ := json.Marshal(m) // strings and a number always encode
	return job.Request{Type: c.typeName(), Payload: payload}
}

// jobType sends one alert at a time, which keeps them in order and leaves the other channel its worker.
func (s *Sender) jobType(c channel) job.Type {
	return job.Type{
		Name: c.typeName(), MaxAttempts: maxAttempts, Backoff: backoff, Concurrency: 1,
		Action: action.Func(func(ctx context.Context, in action.Input) error {
			var m message
			if err := json.Unmarshal(in.Payload, &m); err != nil {
				return action.Permanent(err)
			}
			err := s.send(ctx, c, m)
			_, refused := errors.AsType[refusal](err)
			if refused {
				err = action.Permanent(err)
			}
			if err != nil && ctx.Err() == nil && (in.Attempt >= notifyFrom || m.Kind == kindTest || refused) {
				err = errors.Join(err, s.notifyFailure(ctx, c, in.JobID, err))
			}
			return err
		}),
	}
}

// send leaves deferred recipients to a job of their own, so that the others get no second copy.
func (s *Sender) send(ctx context.Context, c channel, m message) error {
	deferred, sendErr := c.send(ctx, m)
	if len(deferred) == 0 {
		return sendErr
	}
	if m.Kind == kindTest {
		return errors.Join(sendErr, fmt.Errorf("the server deferred %s", strings.Join(deferred, ", ")))
	}
	m.OnlyTo = deferred
	rest := c.request(m)
	rest.Delay = backoff[0]
	_, err := s.jobs.Enqueue(ctx, func(*db.Tx) ([]job.Request, error) { return []job.Request{rest}, nil })
	return errors.Join(sendErr, err)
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
