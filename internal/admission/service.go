// Package admission decides when a call to a service may start, and what its end says about the service.
//
//	      break_after first attempts fail in a row
//	up ─────────────────────────────────────────────▶ down
//	   ◀─────────────────────────────────────────────
//	                a probe gets an answer
//
// A service's settings and state are one row, so they hold for every node. The job
// queue and the runs lock that row, ask it, change it and save it: limits.go has
// the rate and the concurrency, breaker.go the streak, and probe.go the probes.
// A transaction locks job types before services, and services in the order of their names.
package admission

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/belfry-cron/belfry/db"
)

// ErrUnknown says that no node has defined a service.
var ErrUnknown = errors.New("no such service")

// Service is a service's row at one moment. Its times are microseconds.
type Service struct {
	db.BelfryService
	// Calls counts those in flight on all nodes. It is read only for a service with a concurrency.
	Calls int64
	now   int64
}

// Read returns a service as it stands, to see whether a transaction is worth while.
func Read(ctx context.Context, q *db.Queries, name string, now time.Time) (*Service, error) {
	row, err := q.GetService(ctx, name)
	if err != nil {
		return nil, readError(name, err)
	}
	return withCalls(ctx, q, At(row, now))
}

// At is a row at a moment, without its calls.
func At(row db.BelfryService, now time.Time) *Service {
	return &Service{BelfryService: row, now: now.UnixMicro()}
}

func withCalls(ctx context.Context, q *db.Queries, s *Service) (_ *Service, err error) {
	if s.Concurrency > 0 {
		s.Calls, err = q.CountServiceCalls(ctx, db.CountServiceCallsParams{Service: s.Name})
	}
	return s, err
}

func readError(name string, err error) error {
	if errors.Is(err, sql.ErrNoRows) {
		return fmt.Errorf("%w: %.200q", ErrUnknown, name)
	}
	return fmt.Errorf("read the service %s: %w", name, err)
}

// CheckDefined returns ErrUnknown unless some node has defined the service. No name stands for no service.
func CheckDefined(ctx context.Context, q *db.Queries, name string) error {
	if name == "" {
		return nil
	}
	if _, err := q.GetService(ctx, name); err != nil {
		return readError(name, err)
	}
	return nil
}

// Locked is a service whose row a transaction has locked. Its changes count once it is saved.
type Locked struct {
	*Service
	tx     *db.Tx
	stored db.BelfryService
}

// Lock locks a service. It reads the clock afterwards, since the wait may have been long.
func Lock(ctx context.Context, tx *db.Tx, name string, clock func() time.Time) (*Locked, error) {
	row, err := tx.LockService(ctx, name)
	if err != nil {
		return nil, readError(name, err)
	}
	s, err := withCalls(ctx, tx.Queries, At(row, clock()))
	return &Locked{Service: s, tx: tx, stored: row}, err
}

// Change runs fn on a locked service in a transaction of its own, and saves it.
func Change(ctx context.Context, database *db.DB, name string, fn func(*Locked, *db.Tx) error) error {
	return database.Tx(ctx, func(tx *db.Tx) error {
		s, err := Lock(ctx, tx, name, database.Now)
		if err != nil {
			return err
		}
		if err := fn(s, tx); err != nil {
			return err
		}
		return s.Save(ctx)
	})
}

// Save writes the state if it has changed.
func (s *Locked) Save(ctx context.Context) error {
	if s.BelfryService == s.stored {
		return nil
	}
	return s.tx.SaveServiceState(ctx, db.SaveServiceStateParams{
		Name: s.Name, Paused: s.Paused, Starts: s.Starts, NextStart: s.NextStart,
		PeriodBegan: s.PeriodBegan, PeriodStarts: s.PeriodStarts, PreviousStarts: s.PreviousStarts,
		LastSide: s.LastSide, SideSince: s.SideSince, YieldUntil: s.YieldUntil, HeldUntil: s.HeldUntil,
		Failures: s.Failures, LastError: s.LastError, AnsweredAt: s.AnsweredAt,
		OutdatedCall: s.OutdatedCall, RecoveredCall: s.RecoveredCall, DownSince: s.DownSince,
		ReopenedAt: s.ReopenedAt, NextProbe: s.NextProbe, ProbeTriedAt: s.ProbeTriedAt,
	})
}

// SetPaused pauses the service, or resumes it.
func (s *Locked) SetPaused(paused bool) {
	if s.Paused && !paused {
		s.ReopenedAt = s.now
	}
	s.Paused = paused
}

// Now is the moment at which the service is seen.
func (s *Service) Now() time.Time { return time.UnixMicro(s.now) }

// IsDown reports whether only probes may call the service. It is never so once break_after is none.
func (s *Service) IsDown() bool { return s.DownSince != 0 && s.BreakAfter > 0 }

// HeldFor is what is left of the wait that a 429 asked for.
func (s *Service) HeldFor() time.Duration { return s.until(s.HeldUntil) }

// IsOpen reports whether only the rate and the concurrency limit the calls.
func (s *Service) IsOpen() bool { return !s.Paused && !s.IsDown() && s.HeldUntil <= s.now }

// WasClosedWithin reports whether the service is down or paused, or was so at most d ago.
// The wait after a 429 does not count: it rings no bell, so nobody knows of it.
func (s *Service) WasClosedWithin(d time.Duration) bool {
	return s.Paused || s.IsDown() || s.now-s.ReopenedAt < d.Microseconds()
}

func (s *Service) until(micros int64) time.Duration { return durationOf(max(micros-s.now, 0)) }

func durationOf(micros int64) time.Duration { return time.Duration(micros) * time.Microsecond }
