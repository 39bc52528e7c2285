package schedule_test

import (
	"encoding/csv"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/belfry-cron/belfry/runner/schedule"
)

func equal[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func spec(expr string) schedule.Spec { return must(schedule.Parse(expr)) }

func nextTimes(expr, zone, after string, count int) string {
	s, err := schedule.Parse(expr)
	if err != nil {
		return "ERROR"
	}
	at := must(time.Parse(time.RFC3339, after))
	var times []string
	for range count {
		at = s.Next(at, must(time.LoadLocation(zone)))
		times = append(times, at.Format("2006-01-02T15:04:05-07:00"))
	}
	return strings.Join(times, " ")
}

func TestNextTimesAreThoseOfDebiansCron(t *testing.T) {
	table := csv.NewReader(strings.NewReader(string(must(os.ReadFile("testdata/next.tsv")))))
	table.Comma = '\t'
	table.Comment = '#'
	rows := must(table.ReadAll())[1:]
	equal(t, "cases", 70, len(rows))
	for _, row := range rows {
		equal(t, strings.Join(row[:3], " "), row[3], nextTimes(row[0], row[1], row[2], 8))
	}
}

func TestNextTimesAtTheEdges(t *testing.T) {
	for _, c := range [][4]string{
		{"30 2 * * *", "Europe/Warsaw", "2026-10-25T02:10:00+01:00", "2026-10-26T02:30:00+01:00"},
		{"15 2 * * *", "Australia/Lord_Howe", "2026-10-03T12:00:00+10:30", "2026-10-04T02:30:00+11:00"},
		{"@daily", "America/Santiago", "2026-09-05T12:00:00-04:00", "2026-09-06T01:00:00-03:00"},
		{"@hourly", "Asia/Kathmandu", "2026-01-01T00:00:00Z", "2026-01-01T06:00:00+05:45"},
		{"@yearly", "America/New_York", "2040-06-01T00:00:00Z", "2041-01-01T00:00:00-05:00"},
		{"0 0 29 2 */7", "UTC", "2089-01-01T00:00:00Z", "2128-02-29T00:00:00+00:00"},
		{"0 0 30 2 mon", "UTC", "2026-01-01T00:00:00Z", "2026-02-02T00:00:00+00:00"},
		{"0 0 L * *", "UTC", "2028-02-01T00:00:00Z", "2028-02-29T00:00:00+00:00"},
		{"* * * * *", "UTC", "2026-01-01T00:00:59.999999Z", "2026-01-01T00:01:00+00:00"},
		{" 0\t9  * * MON-7\r\n", "UTC", "2026-01-04T00:00:00Z", "2026-01-04T09:00:00+00:00"},
		{"Every 1d", "Europe/Warsaw", "2026-03-28T12:00:00+01:00", "2026-03-29T13:00:00+02:00"},
	} {
		equal(t, c[0]+" in "+c[1], c[3], nextTimes(c[0], c[1], c[2], 1))
	}
	newYork := must(time.LoadLocation("America/New_York"))
	inTheGap := spec("*/30 2 8-14 3 */7").Next(time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC), newYork)
	equal(t, "a time that the clock always jumps over", time.Time{}, inTheGap)
}

func TestNextTimeIsTheSameFromAnyMomentBeforeIt(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	zone := must(time.LoadLocation("Europe/Warsaw"))
	for _, expr := range []string{"30 2 * * *", "15,45 1-3 * * *", "*/20 2 * * *", "0 * * * *"} {
		for _, day := range []string{"2026-03-28", "2026-10-24"} {
			s := spec(expr)
			at := must(time.Parse(time.DateOnly, day))
			for range 40 {
				next := s.Next(at, zone)
				between := at.Add(time.Duration(random.Int64N(int64(next.Sub(at)))))
				equal(t, expr+" after "+between.String(), next, s.Next(between, zone))
				at = next
			}
		}
	}
}

func TestBadExpressionsSayWhatToWrite(t *testing.T) {
	for expr, want := range map[string]string{
		"":                          "five cron fields",
		"daily":                     "@daily",
		"* * * *":                   "4 fields",
		"0 */5 * * * *":             "no seconds",
		"0 22-2 * * *":              "write 22-23,0-2",
		"0 0 * * fri-sun":           "write 5-7",
		"0 0 * nov-feb *":           "write 11-12,1-2",
		"0 0 31 apr,jun *":          "day 31 never comes in month apr,jun",
		"*/0 * * * *":               "step of the minute",
		"0 24 * * *":                `the hour cannot be "24": use *, or 0 to 23`,
		"0 0 0 * *":                 "1 to 31",
		"0 0 ? * 1":                 "use *",
		"1,,2 * * * *":              "the minute cannot be",
		"H * * * *":                 "the minute cannot be",
		"0 0 * * funday":            "sun to sat",
		"TZ=UTC 0 0 * * *":          "set timezone",
		"CRON_TZ=Asia/Tokyo @daily": "set timezone",
		"@reboot":                   "belfry run",
		"@fortnightly":              "@weekly",
		"every":                     "such as 90s",
		"every 5 minutes":           "such as 90s",
		"every -4m":                 "such as 90s",
		"every 999999d":             "such as 90s",
		"every 10ms":                "shortest interval is 1s",
		strings.Repeat("1,", 300):   "500 characters",
	} {
		if _, err := schedule.Parse(expr); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%q) gives %v, want %q in it", expr, err, want)
		}
	}
}

func TestWords(t *testing.T) {
	for expr, want := range map[string]string{
		"* * * * *":         "Every minute",
		"*/5 * * * *":       "Every 5 minutes",
		"*/7 * * * *":       "Every 7 minutes from :00 to :56 of every hour",
		"09,39 * * * *":     "At :09 and :39 of every hour",
		"@hourly":           "Every hour",
		"17 * * * *":        "Every hour at :17",
		"0 */2 * * *":       "Every 2 hours",
		"0 */12 * * *":      "At 00:00 and 12:00 every day",
		"30 3 * * *":        "At 03:30 every day",
		"0 9-17 * * 1-5":    "Every hour from 09:00 to 17:00 on weekdays",
		"*/15 9-17 * * *":   "Every 15 minutes from 09:00 to 17:45",
		"*/10 0-5,22 * * *": "Every 10 minutes in hours 0 to 5 and 22",
		"@weekly":           "At 00:00 on Sundays",
		"0 8 * * 6,0":       "At 08:00 on Saturdays and Sundays",
		"0 8 * * 5-7":       "At 08:00 on Fridays to Sundays",
		"@monthly":          "At 00:00 on the 1st of the month",
		"@yearly":           "At 00:00 on the 1st of January",
		"0 0 1 */3 *":       "At 00:00 on the 1st of January, April, July and October",
		"0 6 * 6-8 *":       "At 06:00 every day in June to August",
		"0 0 */2 * *":       "At 00:00 on every 2nd day from the 1st to the 31st of the month",
		"30 4 1,15 * 5":     "At 04:30 on the 1st and 15th of the month and on Fridays",
		"0 0 1-7 * */7":     "At 00:00 on the 1st to 7th of the month, but only on Sundays",
		"0 0 1-31 * 1":      "At 00:00 every day",
		"0 23 L * *":        "At 23:00 on the last day of the month",
		"0 9 * * fri#2":     "At 09:00 on the 2nd Friday of the month",
		"0 9 * * fri#L":     "At 09:00 on the last Friday of the month",
		"every 1m":          "Every minute",
		"every 4m":          "Every 4 minutes",
		"every 90m":         "Every 1 hour 30 minutes",
		"@every 7d":         "Every 7 days",
	} {
		equal(t, expr, want, spec(expr).Words())
		equal(t, "as written", expr, spec(expr).String())
	}
}
