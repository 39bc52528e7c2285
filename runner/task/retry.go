package task

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/runner/failure"
)

// A retry of parked items is a row of belfry_retries:
//
//	open ──StartRetries──▶ waiting for the lock ──retryGate──▶ running ──endRetry──▶ deleted
//	                          │            ▲                      │
//	                     CancelRetry       └──its node stopped────┘
//
// ResumeRetries takes over an open or waiting one that no node looks after.

// maxRetryKey is the longest key of a request, in bytes.
const maxRetryKey = 64

// Retry runs the matching parked items again, and counts them. For those of a
// task it starts a run with the date and params that they last failed under,
// since those may decide what is selected. That run waits for the lock, also
// across a restart, passes guard and date, and reports in its message what
// became of them. The items of other queues are made due.
func (s *Set) Retry(ctx context.Context, f failure.Filter, who string) (due int, tickets []*Ticket, err error) {
	key := rand.Text()
	due, err = s.PrepareRetry(ctx, f, who, key)
	if err != nil {
		return due, nil, err
	}
	tickets, err = s.StartRetries(ctx, key)
	return due, tickets, err
}

// PrepareRetry is the first half of Retry, for a caller that gathers the items in
// several calls. key, of 1 to 64 bytes, ties those calls together. If StartRetries
// does not follow, a serving node starts the runs after the node timeout.
//
// Deprecated: This is wiring for bulk actions. Use [Set.Retry].
func (s *Set) PrepareRetry(ctx context.Context, f failure.Filter, who, key string) (int, error) {
	if err := checkRetryKey(key); err != nil {
		return 0, err
	}
	req := failure.RetryRequest{Key: key, Who: s.node.Secrets.Summary(who, 255)}
	tasks, err := s.Known(ctx)
	if err != nil {
		return 0, err
	}
	for _, t := range tasks {
		if t.Items != nil {
			req.TaskQueues = append(req.TaskQueues, t.Name)
		}
	}
	return s.failures.AddToRetry(ctx, f, req)
}

// StartRetries starts the runs for what PrepareRetry has gathered under key. It is safe to repeat.
//
// Deprecated: This is wiring for bulk actions. Use [Set.Retry].
func (s *Set) StartRetries(ctx context.Context, key string) ([]*Ticket, error) {
	if err := checkRetryKey(key); err != nil {
		return nil, err
	}
	rows, err := s.node.DB.ListOpenRetries(ctx, key)
	if err != nil {
		return nil, fmt.Errorf("list the retries to start: %w", err)
	}
	return s.startRetries(ctx, rows)
}

func checkRetryKey(key string) error {
	if key == "" || len(key) > maxRetryKey {
		return fmt.Errorf("the key of a retry has 1 to %d bytes, not %d", maxRetryKey, len(key))
	}
	return nil
}

// ResumeRetries starts the retries that a stopped or dead node has left. Runner.Serve and Runner.Tick call it.
//
// Deprecated: This is wiring for package runner. Use Runner.Serve or Runner.Tick.
func (s *Set) ResumeRetries(ctx context.Context) ([]*Ticket, error) {
	if s.node.Hold.Stops(s.node.Hold.Last(), s.node.DB.Now()) {
		return nil, nil
	}
	rows, err := s.node.DB.ListUnstartedRetries(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the waiting retries: %w", err)
	}
	var abandoned []db.BelfryRetry
	for _, row := range rows {
		if !s.followsRetry(row.BelfryRetry.ID) && (!row.LiveNode.Valid || s.isStalled(row.BelfryRetry)) {
			abandoned = append(abandoned, row.BelfryRetry)
		}
	}
	return s.startRetries(ctx, abandoned)
}

// isStalled reports a retry whose node lives, but which was never started or whose start failed on this node.
func (s *Set) isStalled(row db.BelfryRetry) bool {
	untouched := s.node.DB.Now().Sub(row.UpdatedAt) > s.node.Timeout
	return untouched && (row.RequestKey != "" || row.NodeID == s.node.Membership().ID)
}

// followsRetry reports whether this process is waiting for the retry or running it.
func (s *Set) followsRetry(id int64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.retries[id] != nil && !s.retries[id].hasEnded()
}

// startRetries goes on after an error, so that one retry does not hold up the others.
func (s *Set) startRetries(ctx context.Context, rows []db.BelfryRetry) (tickets []*Ticket, failed error) {
	for _, row := range rows {
		ticket, err := s.startRetry(ctx, row)
		if err != nil {
			failed = errors.Join(failed, fmt.Errorf("retry parked items of %s: %w", row.Queue, err))
		}
		if ticket != nil {
			tickets = append(tickets, ticket)
		}
	}
	return tickets, failed
}

// leaveRetry closes an open retry and gives it to no node, so that one which can run it takes it over.
func (s *Set) leaveRetry(ctx context.Context, row db.BelfryRetry, now time.Time) error {
	if row.RequestKey == "" && row.NodeID != s.node.Membership().ID {
		return nil
	}
	_, err := s.node.DB.ClaimRetry(ctx, db.ClaimRetryParams{ID: row.ID, OldNodeID: row.NodeID, UpdatedAt: now})
	return err
}

// startRetry returns no ticket for a retry that is left to another node.
func (s *Set) startRetry(ctx context.Context, row db.BelfryRetry) (*Ticket, error) {
	t, ok := s.Get(row.Queue)
	now := s.node.DB.Now()
	if !ok || t.Items == nil || !s.runsHere(t) {
		return nil, s.leaveRetry(ctx, row, now)
	}
	claimed, err := s.node.DB.ClaimRetry(ctx, db.ClaimRetryParams{
		ID: row.ID, OldNodeID: row.NodeID, NodeID: s.node.Membership().ID, UpdatedAt: now,
	})
	if err != nil || claimed == 0 {
		return nil, err
	}
	items, err := s.node.DB.CountItemsOfRetry(ctx, row.ID)
	if err != nil {
		return nil, err
	}
	req := Request{
		Task: t.Name, Trigger: Manual, Who: row.Who, Params: t.stillDeclared(paramsOf(row.RunParams)),
		Date: cmp.Or(row.RunDate, now.In(t.Location).Format(time.DateOnly)),
	}
	ticket, err := s.start(ctx, req, origin{retry: itemRetry{id: row.ID, items: int(items)}})
	if errors.Is(err, ErrInvalidParam) {
		// The task has changed since the items failed, and no later try would do better.
		_, cancelErr := s.CancelRetry(ctx, row.ID, row.Who)
		return nil, errors.Join(err, cancelErr)
	}
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.retries, func(_ int64, earlier *Ticket) bool { return earlier.hasEnded() })
	s.retries[row.ID] = ticket
	return ticket, nil
}
