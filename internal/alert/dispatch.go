package alert

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/event"
	"github.com/belfry-cron/belfry/runner/bell"
	"github.com/belfry-cron/belfry/runner/job"
)

const (
	// window is how long after an alert like ones are held for its follow-up.
	window        = 10 * time.Minute
	dispatchBatch = 200
)

// dispatch makes jobs of the follow-ups that are due and of new notifications.
// A notification is marked in the transaction that adds its jobs, so it is
// taken once, however late it was committed.
func (s *setup) dispatch(ctx context.Context) error {
	for {
		waiting, err := s.isWaiting(ctx)
		if err != nil {
			return fmt.Errorf("look for new notifications: %w", err)
		}
		if !waiting {
			return nil
		}
		_, err = s.jobs.Enqueue(ctx, func(tx *db.Tx) ([]job.Request, error) { return s.compose(ctx, tx) })
		if err != nil {
			return fmt.Errorf("make alerts of notifications: %w", err)
		}
	}
}

// isWaiting looks without locking.
func (s *setup) isWaiting(ctx context.Context) (bool, error) {
	if fresh, err := s.node.DB.ListUnalerted(ctx, 1); err != nil || len(fresh) > 0 {
		return true, err
	}
	ended, err := s.node.DB.ListEndedAlertWindows(ctx, s.node.DB.Now())
	return len(ended) > 0, err
}

func (s *setup) compose(ctx context.Context, tx *db.Tx) ([]job.Request, error) {
	if err := tx.LockAlerts(ctx); err != nil {
		return nil, err
	}
	reqs, err := s.followUps(ctx, tx)
	if err != nil {
		return nil, err
	}
	fresh, err := tx.ListUnalerted(ctx, dispatchBatch)
	if err != nil {
		return nil, err
	}
	for _, row := range fresh {
		if err := tx.MarkAlerted(ctx, row.ID); err != nil {
			return nil, err
		}
		n := event.Notification{Kind: event.Kind(row.Kind), Subject: row.Subject, Text: row.Message, Path: row.Path}
		if s.isMuted(n.Kind) {
			continue
		}
		first, err := admit(ctx, tx, n, row.CreatedAt, window)
		if err != nil {
			return nil, err
		}
		if first {
			reqs = append(reqs, s.requests(s.message(n, 1))...)
		}
	}
	return reqs, nil
}

func (s *setup) isMuted(kind event.Kind) bool {
	return kind.Traits().NeverSent || slices.Contains(s.config.Mute, bell.Kind(kind))
}

// admit holds a notification in the open window of its kind and subject. If
// there is none it opens one, and reports that this is the first.
func admit(ctx context.Context, tx *db.Tx, n event.Notification, at time.Time, length time.Duration) (first bool, err error) {
	w, err := tx.GetAlertWindow(ctx, db.GetAlertWindowParams{Kind: string(n.Kind), Subject: n.Subject})
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return false, err
	}
	first = !w.EndsAt.After(tx.Now)
	if first {
		w = db.BelfryAlertWindow{Kind: string(n.Kind), Subject: n.Subject, EndsAt: tx.Now.Add(length)}
	} else {
		w.Held++
	}
	w.Message = n.Text
	w.Path = n.Path
	w.LastAt = at
	return first, tx.SaveAlertWindow(ctx, db.SaveAlertWindowParams(w))
}

// followUps closes the windows that have ended.
func (s *setup) followUps(ctx context.Context, tx *db.Tx) (reqs []job.Request, err error) {
	ended, err := tx.ListEndedAlertWindows(ctx, tx.Now)
	if err != nil || len(ended) == 0 {
		return nil, err
	}
	for _, w := range ended {
		n := event.Notification{Kind: event.Kind(w.Kind), Subject: w.Subject, Path: w.Path}
		if w.Held == 0 || s.isMuted(n.Kind) {
			continue
		}
		// The time matters: the task may have recovered, or failed again, since.
		at := w.LastAt.In(s.location).Format("15:04 MST")
		n.Text = fmt.Sprintf("Once more, at %s: %s", at, w.Message)
		if w.Held > 1 {
			n.Text = fmt.Sprintf("%d more times, the last at %s: %s", w.Held, at, w.Message)
		}
		reqs = append(reqs, s.requests(s.message(n, w.Held))...)
	}
	return reqs, tx.DeleteEndedAlertWindows(ctx, tx.Now)
}

func (s *setup) message(n event.Notification, count int64) message {
	// The process that wrote the text may not have known this node's secrets.
	m := message{Kind: n.Kind, Subject: n.Subject, Message: s.node.Secrets.Scrub(n.Text), Count: count}
	if s.config.BaseURL != "" {
		m.URL = strings.TrimRight(s.config.BaseURL, "/") + n.Path
	}
	return m
}

// requests has a job for each channel whose route takes the alert. A destination that several have gets it from the first.
func (s *setup) requests(m message) (reqs []job.Request) {
	reached := map[string]bool{}
	for _, c := range s.channels {
		if !c.route.takes(m) {
			continue
		}
		m.NotTo = slices.DeleteFunc(slices.Clone(c.destinations), func(to string) bool { return !reached[to] })
		if len(m.NotTo) < len(c.destinations) {
			reqs = append(reqs, c.request(m))
		}
		for _, to := range c.destinations {
			reached[to] = true
		}
	}
	return reqs
}
