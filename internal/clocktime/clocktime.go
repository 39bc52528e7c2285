// Package clocktime reads days and times as Belfry's users write them.
package clocktime

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
	"time"

	"github.com/belfry-cron/belfry/internal/duration"
)

// Errors, worded to follow the name of a field.
var (
	ErrDay  = errors.New("must be a day, such as 2026-03-01")
	ErrTime = errors.New("must be a day (2026-03-01), a time (2026-03-01T22:00, with or without seconds and a zone) or an age (12h)")
)

// written is a day, a time and perhaps a zone. The zone's + may have become a space in a URL.
var written = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)[T ](\d\d?:\d\d)(:\d\d(?:[.,]\d+)?)?(?: ?(Z|UTC)| ?([-+ ])(\d\d):?(\d\d)?)?$`)

// Both databases can compare the times between these.
var (
	earliest = time.Unix(0, 0)
	latest   = time.Date(9999, time.January, 1, 0, 0, 0, 0, time.UTC)
)

// Reader reads times that may lack a zone, or count back from now.
type Reader struct {
	Zone *time.Location
	Now  time.Time
}

// Since reads the start of a period. A day stands for its first moment, and "" for the zero time.
func (r Reader) Since(text string) (time.Time, error) { return r.read(text, 0) }

// Until reads the end of a period. A day is part of the period, so it stands for the start of the next.
func (r Reader) Until(text string) (time.Time, error) { return r.read(text, 1) }

func (r Reader) read(text string, daysLater int) (time.Time, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return time.Time{}, nil
	}
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		return storable(r.startOf(day.AddDate(0, 0, daysLater))), nil
	}
	if age, ok := duration.Parse(text); ok && age > 0 {
		return storable(r.Now.Add(-age).In(r.Zone)), nil
	}
	t, err := r.readTime(strings.ToUpper(text))
	if err != nil {
		return time.Time{}, ErrTime
	}
	return storable(t.In(r.Zone)), nil
}

func (r Reader) readTime(text string) (time.Time, error) {
	parts := written.FindStringSubmatch(text)
	if parts == nil {
		return time.Time{}, ErrTime
	}
	day, clock, seconds, utc, sign, hours, minutes := parts[1], parts[2], parts[3], parts[4], parts[5], parts[6], parts[7]
	local := day + "T" + clock + cmp.Or(seconds, ":00")
	switch {
	case utc != "":
		return time.Parse(time.RFC3339, local+"Z")
	case sign != "":
		return time.Parse(time.RFC3339, local+strings.ReplaceAll(sign, " ", "+")+hours+":"+cmp.Or(minutes, "00"))
	}
	return time.ParseInLocation("2006-01-02T15:04:05", local, r.Zone)
}

// startOf also holds where a clock change skips midnight, or repeats it.
func (r Reader) startOf(day time.Time) time.Time {
	start := time.Date(day.Year(), day.Month(), day.Day(), 0, 0, 0, 0, r.Zone)
	changedAt, changesAt := start.ZoneBounds()
	if start.Day() != day.Day() {
		return changesAt
	}
	if before := changedAt.Add(-time.Second); start.Equal(changedAt) && before.Day() == day.Day() {
		_, offset := before.Zone()
		return day.Add(-time.Duration(offset) * time.Second).In(r.Zone)
	}
	return start
}

func storable(t time.Time) time.Time {
	switch {
	case t.Before(earliest):
		return earliest.In(t.Location())
	case t.After(latest):
		return latest.In(t.Location())
	}
	return t.Truncate(time.Microsecond)
}

// CheckDay accepts YYYY-MM-DD and "".
func CheckDay(text string) error {
	if _, err := time.Parse(time.DateOnly, text); err != nil && text != "" {
		return ErrDay
	}
	return nil
}
