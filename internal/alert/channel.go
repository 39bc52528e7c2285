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
	typePrefix  = "belfry.alert."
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
	name  string
	route Route
	// destinations has the webhook's URL, or each recipient's mailbox.
	destinations []string
	// send also returns the recipients for whom it must be repeated, although it has reached others.
	send func(context.Context, message) (deferred []string, err error)
}

// channelsOf names the top level's webhook and email, and a route's like webhook.shop_a, then webhook.shop_a.2.
func channelsOf(c Config) (channels []channel) {
	uses := map[string]int{}
	for i, r := range c.routes() {
		for _, next := range r.channels() {
			if i > 0 {
				next.name += "." + r.label()
			}
			uses[next.name]++
			if n := uses[next.name]; n > 1 {
				next.name += fmt.Sprintf(".%d", n)
			}
			channels = append(channels, next)
		}
	}
	return channels
}

func (r Route) channels() (channels []channel) {
	if r.Webhook != "" {
		post := func(ctx context.Context, m message) ([]string, error) {
			return nil, postWebhook(ctx, r.Webhook, r.WebhookFormat, m)
		}
		channels = append(channels, channel{name: "webhook", route: r, destinations: []string{r.Webhook}, send: post})
	}
	if r.Email != nil {
		email := channel{name: "email", route: r, send: r.Email.send}
		for _, to := range r.Email.To {
			email.destinations = append(email.destinations, mailboxOf(to))
		}
		channels = append(channels, email)
	}
	return channels
}

func (c channel) typeName() string { return typePrefix + c.name }

func (c channel) request(m message) job.Request {
	payload, _ := json.Marshal(m) // strings and a number always encode
	return job.Request{Type: c.typeName(), Payload: payload}
}

// jobType sends one alert at a time, which keeps them in order and leaves the other channels their workers.
func (s *setup) jobType(c channel) job.Type {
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
func (s *setup) send(ctx context.Context, c channel, m message) error {
	if !c.route.covers(m) {
		return refusal{errors.New("its route has changed, and no longer matches it")}
	}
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
	<-s.defined
	_, err := s.jobs.Enqueue(ctx, func(*db.Tx) ([]job.Request, error) { return []job.Request{rest}, nil })
	return errors.Join(sendErr, err)
}

func (s *setup) notifyFailure(ctx context.Context, c channel, jobID int64, cause error) error {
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
