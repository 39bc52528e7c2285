package alert

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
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
	queue    *job.Queue
	location *time.Location

	replacing sync.Mutex
	current   atomic.Pointer[setup]
}

// setup is one Config at work. A reload replaces it whole, and an attempt under way ends with the old one.
type setup struct {
	node     *node.Node
	config   Config
	location *time.Location
	channels []channel
	// jobs is set once the job types are defined, and a worker may be quicker than that.
	jobs    *job.Own
	defined chan struct{}
}

// Open starts with a Config, as Replace does.
func Open(ctx context.Context, n *node.Node, queue *job.Queue, config Config, location *time.Location) (*Sender, error) {
	s := &Sender{node: n, queue: queue, location: location}
	if err := s.Replace(ctx, config); err != nil {
		return nil, err
	}
	return s, nil
}

// Replace defines a job type for each channel of config. The first node
// that has a channel passes over the notifications from before it.
func (s *Sender) Replace(ctx context.Context, config Config) (err error) {
	if err := config.Validate(); err != nil {
		return err
	}
	s.replacing.Lock()
	defer s.replacing.Unlock()
	s.node.Secrets.Add(config.Secrets()...)
	next := &setup{node: s.node, config: config, location: s.location, channels: channelsOf(config), defined: make(chan struct{})}
	defer close(next.defined)
	var types []job.Type
	for _, c := range next.channels {
		types = append(types, next.jobType(c))
	}
	if next.hasChannel() {
		if err := s.turnOn(ctx); err != nil {
			return fmt.Errorf("turn alerts on: %w", err)
		}
	}
	if next.jobs, err = job.DefineOwn(ctx, s.queue, types); err != nil {
		return fmt.Errorf("define the job types of alerts: %w", err)
	}
	s.current.Store(next)
	return nil
}

func (s *setup) hasChannel() bool { return len(s.channels) > 0 }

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

// Channels names the channels, without one whose destinations earlier ones have.
func (s *Sender) Channels() (names []string) {
	for _, req := range s.current.Load().requests(message{Kind: kindTest}) {
		names = append(names, strings.TrimPrefix(req.Type, typePrefix))
	}
	return names
}

// Serve turns notifications into jobs, and calls the heartbeat while healthy
// says so, until ctx ends.
func (s *Sender) Serve(ctx context.Context, healthy func() bool) {
	var loops sync.WaitGroup
	loops.Go(func() {
		s.node.Every(ctx, pollInterval, "making alerts", func(ctx context.Context) error {
			if now := s.current.Load(); now.hasChannel() {
				return now.dispatch(ctx)
			}
			return nil
		})
	})
	var due time.Time
	var last error
	s.node.Every(ctx, pollInterval, "the outside heartbeat", func(ctx context.Context) error {
		if s.current.Load().config.Heartbeat == "" {
			return nil
		}
		if now := s.node.DB.Now(); !now.Before(due) && healthy() {
			// Half a poll early, so that the calls do not drift later.
			due = now.Add(heartbeatInterval - pollInterval/2)
			last = s.Beat(ctx)
		}
		return last
	})
	loops.Wait()
}

// Tick turns notifications into jobs, and works those that are due.
func (s *Sender) Tick(ctx context.Context) error {
	now := s.current.Load()
	if !now.hasChannel() {
		return nil
	}
	return errors.Join(now.dispatch(ctx), now.jobs.Work(ctx, tickLimit))
}

// Beat calls the heartbeat, if there is one.
func (s *Sender) Beat(ctx context.Context) error {
	heartbeat := s.current.Load().config.Heartbeat
	if heartbeat == "" {
		return nil
	}
	_, err := call(ctx, http.MethodGet, heartbeat, nil)
	return err
}

// Test queues a test alert of one attempt for each of Channels.
func (s *Sender) Test(ctx context.Context, who string) ([]int64, error) {
	now := s.current.Load()
	if !now.hasChannel() {
		return nil, ErrNoChannel
	}
	test := event.Notification{Kind: kindTest, Text: who + " sent this test. Alerts from Belfry arrive here.", Path: "/"}
	reqs := now.requests(now.message(test, 1))
	for i := range reqs {
		reqs[i].MaxAttempts = 1
	}
	ids, err := now.jobs.Enqueue(ctx, func(*db.Tx) ([]job.Request, error) { return reqs, nil })
	if err != nil {
		return nil, fmt.Errorf("queue a test alert: %w", err)
	}
	return ids, nil
}

// Clean, on a node without channels, passes over what no other node has taken,
// so that no backlog grows while alerts are off.
func (s *Sender) Clean(ctx context.Context) error {
	if s.current.Load().hasChannel() {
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
