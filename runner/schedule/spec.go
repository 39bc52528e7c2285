package schedule

import (
	"time"

	cron "github.com/netresearch/go-cron"
)

// horizon bounds the search for a due time, in years. 29 February can take 40 to fall on a given weekday.
const horizon = 50

// Spec says when something is due. [Parse] makes one; the zero Spec is never due.
type Spec struct {
	text string
	// every is set for an interval, and the rest for cron fields.
	every time.Duration
	// calendar knows only wall-clock times, which it is given as if they were UTC.
	calendar *cron.SpecSchedule
	// followsClock says that the minute or the hour starts with *.
	followsClock bool
	// eitherDay says that neither day field starts with *, so that one match is enough.
	eitherDay bool
}

// String is the expression as it was written.
func (s Spec) String() string { return s.text }

// Next is the first due time after a moment, in that zone, or the zero time if
// there is none. For an interval it is one interval later.
func (s Spec) Next(after time.Time, zone *time.Location) time.Time {
	at := after.In(zone)
	switch {
	case s.every > 0:
		return at.Add(s.every)
	case s.calendar == nil:
		return time.Time{}
	}
	from := wallClock(at)
	if start, _ := at.ZoneBounds(); !s.followsClock && !start.IsZero() {
		// In the second pass of a repeated hour, the fixed times have already been due in the first.
		from = later(from, wallClock(start.Add(-time.Nanosecond)))
	}
	wall := s.calendar.Next(from)
	// Each turn looks at one stretch in which the zone's offset stays the same.
	for !wall.IsZero() && at.Year() <= after.Year()+horizon {
		// A fixed time that the clock has jumped over is due right after the jump.
		due := at.Add(max(wall.Sub(wallClock(at)), 0))
		end := endOfOffset(at)
		if end.IsZero() || due.Before(end) {
			return due
		}
		at = end
		if s.followsClock {
			wall = s.calendar.Next(wallClock(at).Add(-time.Nanosecond))
		}
	}
	return time.Time{}
}

// through follows the due times from first up to now. It returns the last of them and how many there are.
func (s Spec) through(first, now time.Time, zone *time.Location) (last time.Time, count int) {
	if s.every > 0 {
		more := now.Sub(first) / s.every
		return first.Add(s.every * time.Duration(int64(more))), int(more) + 1
	}
	for due := first; !due.IsZero() && !due.After(now); due = s.Next(due, zone) {
		last = due
		count++
	}
	return last, count
}

func wallClock(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.UTC().Add(time.Duration(offset) * time.Second)
}

func endOfOffset(t time.Time) time.Time {
	_, end := t.ZoneBounds()
	if !end.IsZero() && !end.After(t) {
		// Past a zone's table of changes, Go ends a leap year a day early.
		return end.Add(24 * time.Hour)
	}
	return end
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
