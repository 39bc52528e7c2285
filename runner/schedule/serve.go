package schedule

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/runner/task"
)

const (
	// pollInterval bounds how long a change on another node, or a freed lock, goes unseen.
	pollInterval = time.Second
	// errorPause keeps a schedule that cannot fire from flooding the log.
	errorPause = 5 * time.Second
)

// Serve fires due schedules until ctx ends.
//
// Deprecated: It is wiring, not API. Use Runner.Serve.
func (s *Scheduler) Serve(ctx context.Context) {
	// A due time from just before the start may be one that another node is firing.
	started := s.node.DB.Now().Add(-pollInterval)
	var firing sync.WaitGroup
	defer firing.Wait()
	firing.Go(func() { s.serveChains(ctx) })
	var busy sync.Map
	for failing := false; ; {
		entries, err := s.entriesToFire(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			s.node.Log.Error("scheduling failed", "error", err)
		} else if err == nil && failing {
			s.node.Log.Info("scheduling works again")
		}
		failing = err != nil

		now := s.node.DB.Now()
		m := moment{now: now, upSince: later(started, now.Add(-tickGap))}
		for name, group := range s.dueByLock(entries, func(entry) time.Time { return now }) {
			if _, taken := busy.LoadOrStore(name, true); !taken {
				firing.Go(func() {
					advanced := s.fireGroup(ctx, group, m)
					busy.Delete(name)
					if advanced {
						s.wakeUp()
					}
				})
			}
		}
		if !sleep(ctx, untilNext(entries, now), s.wake) {
			return
		}
	}
}

// fireGroup fires the entries in turn, and reports whether any of them has moved on.
func (s *Scheduler) fireGroup(ctx context.Context, group []entry, m moment) (advanced bool) {
	failed := false
	for _, e := range group {
		_, err := s.fire(ctx, e, m)
		advanced = advanced || err == nil
		if err == nil || errors.Is(err, node.ErrStaysDue) || ctx.Err() != nil {
			continue
		}
		failed = true
		// A task that was refused has logged why.
		if !errors.Is(err, task.ErrUnavailable) {
			s.node.Log.Error("a schedule did not fire, and stays due", string(e.Kind), e.Name, "error", err)
		}
	}
	if failed {
		sleep(ctx, errorPause, nil)
	}
	return advanced
}

// Tick fires what is due, follows the chains, waits for the runs that start, and counts them.
//
// Deprecated: It is wiring, not API. Use Runner.Tick.
func (s *Scheduler) Tick(ctx context.Context) (runs int, err error) {
	entries, err := s.entriesToFire(ctx)
	now := s.node.DB.Now()
	// Ticks come a moment early or late, which must not make "every 1m" wait for the one after.
	lookAhead := func(e entry) time.Time { return now.Add(min(e.Spec.every/30, 2*time.Second)) }
	var mu sync.Mutex
	var firing sync.WaitGroup
	for _, group := range s.dueByLock(entries, lookAhead) {
		firing.Go(func() {
			for _, e := range group {
				ticket, fireErr := s.fire(ctx, e, moment{now: lookAhead(e), upSince: now.Add(-tickGap)})
				if ticket != nil {
					_, fireErr = ticket.Wait(ctx)
				}
				mu.Lock()
				if ticket != nil {
					runs++
				}
				if !errors.Is(fireErr, node.ErrStaysDue) {
					err = errors.Join(err, fireErr)
				}
				mu.Unlock()
			}
		})
	}
	firing.Wait()
	chained, chainErr := s.tickChains(ctx)
	return runs + chained, errors.Join(err, chainErr)
}

// entriesToFire returns the schedules that this node fires. It first reports missed
// runs, which a run that catches up would hide.
func (s *Scheduler) entriesToFire(ctx context.Context) (entries []entry, err error) {
	defer func() { s.healthy.Store(err == nil) }()
	if err := s.startFiring(ctx); err != nil {
		return nil, err
	}
	if err := s.publishLinks(ctx, s.tasks.All()); err != nil {
		return nil, err
	}
	entries, err = s.entries(ctx)
	for _, e := range entries {
		err = errors.Join(err, s.notifyIfMissed(ctx, e, s.node.DB.Now()), s.watchDisabled(ctx, e))
	}
	return slices.DeleteFunc(entries, func(e entry) bool { return !s.firesHere(e) }), err
}

// Healthy reports whether the scheduler's last round could use the database.
func (s *Scheduler) Healthy() bool { return s.healthy.Load() }

// dueByLock sorts the due entries into a group for each lock, and one for all job
// types. Whoever has waited longest is first, so no task starves another.
func (s *Scheduler) dueByLock(entries []entry, now func(entry) time.Time) map[string][]entry {
	due := slices.DeleteFunc(slices.Clone(entries), func(e entry) bool { return !isDue(e.soonest(), now(e)) })
	slices.SortStableFunc(due, func(a, b entry) int { return a.soonest().Compare(*b.soonest()) })
	groups := map[string][]entry{}
	for _, e := range due {
		if e.Kind == Job {
			groups[""] = append(groups[""], e)
		} else if t, ok := s.tasks.Get(e.Name); ok {
			groups[t.LockName()] = append(groups[t.LockName()], e)
		}
	}
	return groups
}

// soonest is the next due time or retry, or nil.
func (e entry) soonest() *time.Time {
	if e.RetryAt != nil && (e.NextAt == nil || e.RetryAt.Before(*e.NextAt)) {
		return e.RetryAt
	}
	return e.NextAt
}

func untilNext(entries []entry, now time.Time) time.Duration {
	wait := pollInterval
	for _, e := range entries {
		if t := e.soonest(); t != nil && t.After(now) {
			wait = min(wait, t.Sub(now))
		}
	}
	return wait
}

// sleep reports false if ctx has ended.
func sleep(ctx context.Context, d time.Duration, wake <-chan struct{}) bool {
	select {
	case <-ctx.Done():
	case <-wake:
	case <-time.After(d):
	}
	return ctx.Err() == nil
}
