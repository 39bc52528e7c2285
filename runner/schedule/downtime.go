package schedule

import (
	"context"
	"time"

	"github.com/belfry-cron/belfry/internal/holdstate"
)

// withHold moves the end of downtime back to before a hold that lasted until then.
// A node that was stopped for a deploy has thus not been down.
func (m moment) withHold(hold holdstate.State) moment {
	if !hold.WasHeldAfter(m.upSince) {
		return m
	}
	m.afterStop = true
	if before := hold.HeldSince.Add(-tickGap); before.Before(m.upSince) {
		m.upSince = before
	}
	return m
}

// withOutage ends downtime before a due time that has been waiting for its task's service.
func (s *Scheduler) withOutage(ctx context.Context, e entry, m moment) (moment, error) {
	if e.Kind != Task || !e.NextAt.Before(m.upSince) || !e.hasWaited(m) {
		return m, nil
	}
	waits, err := s.waitsForService(ctx, e)
	if waits {
		m.afterStop = true
		m.upSince = *e.NextAt
	}
	return m, err
}

// hasWaited reports whether some node has tried the entry, and found it blocked, since downtime ended.
func (e entry) hasWaited(m moment) bool {
	return e.row.BlockedAt != nil && !e.row.BlockedAt.Add(2*blockedNoteInterval).Before(m.upSince)
}

// firstSince is the first of the entry's due times from since to last, or last if there is none.
func (e entry) firstSince(since, last time.Time) time.Time {
	first := *e.NextAt
	if first.Before(since) {
		lastBefore, _ := e.Spec.through(first, since, e.Location)
		first = e.Spec.Next(lastBefore, e.Location)
	}
	if first.IsZero() || first.After(last) {
		return last
	}
	return first
}

// isExcusedByHold is true during a hold and for the grace after it, unless a run was missed before.
func (e entry) isExcusedByHold(now time.Time) bool {
	return !e.task.Missed && e.hold.WasHeldAfter(now.Add(-e.Grace))
}
