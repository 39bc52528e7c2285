package alert

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/event"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/runner/job"
)

const (
	pollInterval      = time.Second
	heartbeatInterval = time.Minute
	// tickLimit bounds the alert jobs of one tick.
	tickLimit = 50
	// unclaimedFor is how long a node without channels leaves a notification to those with some.
	unclaimedFor = time.Hour
)

// ErrNoChannel says that there is nowhere to send an alert.
var ErrNoChannel = errors.New("no alert channel is configured")

// Sender is a node's part in sending alerts.
type Sender struct {
	node     *node.Node
	config   Config
	location *time.Location
	channels []channel
	jobs     *job.Own
}

// Open defines a job type for each channel of a valid Config. The first node
// that has a channel passes over the notifications from before it.
func Open(ctx context.Context, n *node.Node, queue *job.Queue, config Config, location *time.Location) (s *Sender, err error) {
	n.Secrets.Add(config.Secrets()...)
	s = &Sender{node: n, config: config, location: location, channels: channelsOf(config)}
	if len(s.channels) == 0 {
		return s, nil
	}
	var types []job.Type
	for _, c := range s.channels {
		types = append(types, s.jobType(c))
	}
	s.jobs, err = job.DefineOwn(ctx, queue, types)
	if err != nil {
		return nil, fmt.Errorf("define the job types of alerts: %w", err)
	}
	if err := s.turnOn(ctx); err != nil {
		return nil, fmt.Errorf("turn alerts on: %w", err)
	}
	return s, nil
}

func (s *Sender) turnOn(ctx context.Context) error {
	if on, err := s.node.DB.CountAlertsOn(ctx); err != nil || on > 0 {
		return err
	}
	err := s.node.DB.Tx(ctx, func(tx *db.Tx) error {
		if err := tx.TurnAlertsOn(ctx); err != nil {
			return err
		}
		return tx.MarkAlertedThrough(ctx, tx.Now)
	})
	if db.IsDuplicate(err) {
		return nil
	}
	return err
}

// Channels names the channels.
func (s *Sender) Channels() (names []string) {
	for _, c := range s.channels {
		names = append(names, c.name)
	}
	return names
}

// Serve turns notifications into jobs, and calls the heartbeat while healthy
// says so, until ctx ends.
func (s *Sender) Serve(ctx context.Context, healthy func() bool) {
	var loops sync.WaitGroup
	if s.jobs != nil {
		loops.Go(func() { s.node.Every(ctx, pollInterval, "making alerts", s.dispatch) })
	}
	if s.config.Heartbeat != "" {
		var due time.Time
		var last error
		loops.Go(func() {
			s.node.Every(ctx, pollInterval, "the outside heartbeat", func(ctx context.Context) error {
				if now := s.node.DB.Now(); !now.Before(due) && healthy() {
					// Half a poll early, so that the calls do not drift later.
					due = now.Add(heartbeatInterval - pollInterval/2)
					last = s.Beat(ctx)
				}
				return last
			})
		})
	}
	loops.Wait()
}

// Tick turns notifications into jobs, and works those that are due.
func (s *Sender) Tick(ctx context.Context) error {
	if s.jobs == nil {
		return nil
	}
	return errors.Join(s.dispatch(ctx), s.jobs.Work(ctx, tickLimit))
}

// Beat calls the heartbeat, if there is one.
func (s *Sender) Beat(ctx context.Context) error {
	if s.config.Heartbeat == "" {
		return nil
	}
	return call(ctx, http.MethodGet, s.config.Heartbeat, nil)
}

// Test queues a test alert of one attempt for each channel.
func (s *Sender) Test(ctx context.Context, who string) ([]int64, error) {
	if s.jobs == nil {
		return nil, ErrNoChannel
	}
	test := event.Notification{Kind: kindTest, Text: who + " sent this test. Alerts from Belfry arrive here.", Path: "/"}
	reqs := s.requests(s.message(test, 1))
	for i := range reqs {
		reqs[i].MaxAttempts = 1
	}
	ids, err := s.jobs.Enqueue(ctx, func(*db.Tx) ([]job.Request, error) { return reqs, nil })
	if err != nil {
		return nil, fmt.Errorf("queue a test alert: %w", err)
	}
	return ids, nil
}

// Clean, on a node without channels, passes over what no other node has taken,
// so that no backlog grows while alerts are off.
func (s *Sender) Clean(ctx context.Context) error {
	if s.jobs != nil {
		return nil
	}
	before := s.node.DB.Now().Add(-unclaimedFor)
	err := s.node.DB.Tx(ctx, func(tx *db.Tx) error {
		if err := tx.MarkAlertedThrough(ctx, before); err != nil {
			return err
		}
		return tx.DeleteEndedAlertWindows(ctx, before)
	})
	if err != nil {
		return fmt.Errorf("pass over old notifications: %w", err)
	}
	return nil
}
