package schedule

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/belfry-cron/belfry/db"
)

// timing is the zone and the expression as they are stored. The stored one is
// in force on every node. A node writes its own only when it starts to fire or
// is given new definitions, so nodes with different files do not undo each other.
func (s Schedule) timing() string { return s.Location.String() + " " + s.Spec.text }

// withTiming returns the schedule with a stored timing, or with its own if this
// process cannot read that.
func (s Schedule) withTiming(timing string) Schedule {
	if timing == s.timing() {
		return s
	}
	name, expr, _ := strings.Cut(timing, " ")
	zone, zoneErr := time.LoadLocation(name)
	spec, specErr := Parse(expr)
	if zoneErr == nil && specErr == nil {
		s.Location = zone
		s.Spec = spec
	}
	return s
}

// next is Spec.Next as it is stored.
func (s Schedule) next(after time.Time) *time.Time {
	next := s.Spec.Next(after, s.Location)
	if next.IsZero() || s.Expect {
		return nil
	}
	return new(next.UTC())
}

// startFiring puts in force the timings that were defined before this process first fired.
func (s *Scheduler) startFiring(ctx context.Context) error {
	s.defining.Lock()
	defer s.defining.Unlock()
	if err := s.publish(ctx, s.unpublished); err != nil {
		return err
	}
	clear(s.unpublished)
	s.fires = true
	return nil
}

func (s *Scheduler) publish(ctx context.Context, schedules map[key]Schedule) error {
	for _, schedule := range schedules {
		err := s.change(ctx, schedule, func(row *db.BelfrySchedule) { schedule.retime(row, s.node.DB.Now()) })
		if err != nil {
			return fmt.Errorf("update the schedule of %s: %w", schedule.Name, err)
		}
	}
	return nil
}

// retime gives a row this schedule's timing.
func (s Schedule) retime(row *db.BelfrySchedule, now time.Time) {
	if row.Timing == s.timing() {
		return
	}
	next := s.next(now)
	former := row.FormerNextAt
	formerIsPending := former != nil && now.Sub(*former) <= tickGap && (row.LastAt == nil || former.After(*row.LastAt))
	switch {
	case !row.Enabled:
		next = nil
	case row.FormerTiming == s.timing() && formerIsPending:
		// Ticks that alternate between two files would otherwise put the due time off for ever.
		next = former
	case s.Spec.every == 0 && row.NextAt != nil && !row.NextAt.After(now):
		// Downtime that ends with a new file is still caught up, by the new times.
		next = s.next(row.NextAt.Add(-time.Nanosecond))
	}
	row.FormerTiming = row.Timing
	row.FormerNextAt = row.NextAt
	row.Timing = s.timing()
	if row.Enabled {
		row.Since = now
	}
	row.NextAt = next
}
