package clocktime_test

import (
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/clocktime"
)

func readerIn(t *testing.T, name string) clocktime.Reader {
	t.Helper()
	zone, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return clocktime.Reader{Zone: zone, Now: time.Date(2026, time.March, 2, 8, 0, 0, 0, time.UTC)}
}

func TestTimesAreReadAsPeopleWriteThem(t *testing.T) {
	berlin := readerIn(t, "Europe/Berlin")
	for text, want := range map[string]string{
		"2026-03-01T22:00:00Z":        "2026-03-01T22:00:00Z",
		"2026-03-01t22:00z":           "2026-03-01T22:00:00Z",
		"2026-03-01 22:00:00 UTC":     "2026-03-01T22:00:00Z",
		"2026-03-01T22:00:00.5+02:00": "2026-03-01T20:00:00.5Z",
		"2026-03-01T22:00:00 02:00":   "2026-03-01T20:00:00Z",
		"2026-03-01 22:00:00 +0530":   "2026-03-01T16:30:00Z",
		"2026-03-01T22:00-05":         "2026-03-02T03:00:00Z",
		"2026-03-01T22:00":            "2026-03-01T21:00:00Z",
		" 2026-07-01 2:00:09\r\n":     "2026-07-01T00:00:09Z",
		"2026-03-01":                  "2026-02-28T23:00:00Z",
		"1d12h":                       "2026-02-28T20:00:00Z",
		"0001-01-01T00:00:00Z":        "1970-01-01T00:00:00Z",
		"9999-12-31":                  "9999-01-01T00:00:00Z",
	} {
		got, err := berlin.Since(text)
		if err != nil || got.UTC().Format(time.RFC3339Nano) != want {
			t.Errorf("%q is %v (%v), want %s", text, got.UTC(), err, want)
		}
	}
	for _, text := range []string{"night", "0", "-1h", "1772400000", "2026-02-30", "2026-03-01T25:00", "01.03.2026", "2026-03-01T22"} {
		if got, err := berlin.Since(text); err == nil {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}

func TestADayIsAsLongAsItsClocksMakeIt(t *testing.T) {
	for _, c := range []struct {
		zone, day string
		hours     float64
	}{
		{"Europe/Berlin", "2026-03-29", 23},
		{"Europe/Berlin", "2026-10-25", 25},
		// These skip midnight, or repeat it.
		{"America/Havana", "2026-03-07", 24},
		{"America/Havana", "2026-03-08", 23},
		{"America/Havana", "2026-11-01", 25},
		{"Asia/Beirut", "2026-03-29", 23},
		{"Asia/Amman", "2020-10-30", 25},
	} {
		r := readerIn(t, c.zone)
		start, _ := r.Since(c.day)
		end, _ := r.Until(c.day)
		if end.Sub(start).Hours() != c.hours || start.Format(time.DateOnly) != c.day {
			t.Errorf("%s in %s is from %v to %v, want %v hours", c.day, c.zone, start, end, c.hours)
		}
	}
}
