package schedule

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	cron "github.com/netresearch/go-cron"
)

// maxTimes is how many times of day are still easier to read as a list.
const maxTimes = 6

// Words says the schedule in English, such as "At 03:30 every day".
func (s Spec) Words() string {
	switch {
	case s.every > 0:
		return "Every " + intervalWords(s.every)
	case s.calendar == nil:
		return "Never"
	}
	times, daily := timeWords(s.values(minute), s.values(hour))
	days := s.dayWords()
	if daily && !strings.HasPrefix(days, "on ") {
		times += " every day"
	}
	return strings.TrimSpace(times + " " + days)
}

var units = []struct {
	name   string
	length time.Duration
}{
	{"day", 24 * time.Hour},
	{"hour", time.Hour},
	{"minute", time.Minute},
	{"second", time.Second},
	{"millisecond", time.Millisecond},
}

func intervalWords(d time.Duration) string {
	var parts []string
	for _, unit := range units {
		if n := int(d / unit.length); n > 0 {
			parts = append(parts, english.Plural(n, unit.name, ""))
		}
		d %= unit.length
	}
	if len(parts) == 1 {
		return strings.TrimPrefix(parts[0], "1 ")
	}
	return strings.Join(parts, " ")
}

// timeWords also reports whether the words are times of day, which need a day after them.
func timeWords(minutes, hours []int) (words string, daily bool) {
	minuteStep := stride(minutes)
	hourStep := stride(hours)
	evenMinutes := minuteStep > 0 && minutes[0] == 0 && minuteStep*len(minutes) == 60
	evenHours := hourStep*len(hours) == 24 && hours[0] == 0
	first := clock(hours[0], minutes[0])
	last := clock(hours[len(hours)-1], minutes[len(minutes)-1])
	everyMinutes := "Every " + intervalWords(time.Duration(minuteStep)*time.Minute)
	everyHours := "Every " + intervalWords(time.Duration(hourStep)*time.Hour)
	past := list(minutes, func(m int) string { return fmt.Sprintf(":%02d", m) })

	switch {
	case len(minutes) == 1 && evenHours && len(hours) > 3 && minutes[0] == 0:
		return everyHours, false
	case len(minutes) == 1 && evenHours && len(hours) > 3:
		return everyHours + " at " + past, false
	case len(minutes)*len(hours) <= maxTimes:
		var times []string
		for _, h := range hours {
			for _, m := range minutes {
				times = append(times, clock(h, m))
			}
		}
		return "At " + english.WordSeries(times, "and"), true
	case len(minutes) == 1 && hourStep > 0:
		return fmt.Sprintf("%s from %s to %s", everyHours, first, last), false
	case evenMinutes && len(hours) == 24:
		return everyMinutes, false
	case evenMinutes && (len(hours) == 1 || hourStep == 1):
		return fmt.Sprintf("%s from %s to %s", everyMinutes, first, last), false
	case evenMinutes:
		words = everyMinutes
	case minuteStep > 0 && len(minutes) > maxTimes:
		words = fmt.Sprintf("%s from :%02d to :%02d", everyMinutes, minutes[0], minutes[len(minutes)-1])
	default:
		words = "At " + past
	}
	if len(hours) == 24 {
		return words + " of every hour", false
	}
	return words + " in " + english.PluralWord(len(hours), "hour", "") + " " + list(hours, strconv.Itoa), false
}

// dayWords starts with "on" if it leaves out some days of a month.
func (s Spec) dayWords() string {
	dates := s.dateWords()
	weekdays := s.weekdayWords()
	months := "the month"
	if values := s.values(month); len(values) < 12 {
		months = list(values, func(m int) string { return time.Month(m).String() })
	}
	inMonths := " in " + months
	if len(s.values(month)) == 12 {
		inMonths = ""
	}
	switch {
	case dates == "" && weekdays == "", s.eitherDay && (dates == "" || weekdays == ""):
		return strings.TrimSpace(inMonths)
	case dates == "":
		return "on " + weekdays + inMonths
	case weekdays == "":
		return "on " + dates + " of " + months
	case s.eitherDay:
		return "on " + dates + " of " + months + " and on " + weekdays + inMonths
	}
	return "on " + dates + " of " + months + ", but only on " + weekdays
}

func (s Spec) dateWords() string {
	days := s.values(dayOfMonth)
	var parts []string
	switch step := stride(days); {
	case len(days) == 31:
		return ""
	case step > 1 && len(days) > maxTimes:
		parts = append(parts, fmt.Sprintf("every %s day from the %s to the %s",
			humanize.Ordinal(step), humanize.Ordinal(days[0]), humanize.Ordinal(days[len(days)-1])))
	case len(days) > 0:
		parts = append(parts, "the "+list(days, humanize.Ordinal))
	}
	for _, c := range s.calendar.DomConstraints {
		parts = append(parts, map[cron.DomConstraintType]string{
			cron.DomLast:           "the last day",
			cron.DomLastOffset:     "the " + humanize.Ordinal(c.N+1) + " last day",
			cron.DomLastWeekday:    "the last weekday",
			cron.DomNearestWeekday: "the weekday nearest the " + humanize.Ordinal(c.N),
		}[c.Type])
	}
	return english.WordSeries(parts, "and")
}

func (s Spec) weekdayWords() string {
	days := s.values(dayOfWeek)
	if len(days) > 0 && days[0] == 0 {
		// A week reads from Monday.
		days = append(days[1:], 7)
	}
	var parts []string
	switch {
	case len(days) == 7:
		return ""
	case slices.Equal(days, []int{1, 2, 3, 4, 5}):
		parts = append(parts, "weekdays")
	case len(days) > 0:
		parts = append(parts, list(days, func(d int) string { return time.Weekday(d%7).String() + "s" }))
	}
	for _, c := range s.calendar.DowConstraints {
		which := "last"
		if c.N > 0 {
			which = humanize.Ordinal(c.N)
		}
		parts = append(parts, fmt.Sprintf("the %s %s of the month", which, time.Weekday(c.Weekday%7)))
	}
	return english.WordSeries(parts, "and")
}

// values lists what a field matches, in order.
func (s Spec) values(f field) []int {
	var values []int
	for v := fields[f].low; v <= fields[f].high; v++ {
		if f.mask(s.calendar)&(1<<v) != 0 {
			values = append(values, v)
		}
	}
	return values
}

// stride is the distance between evenly spaced values, and 0 for any others.
func stride(values []int) int {
	if len(values) < 2 {
		return 0
	}
	step := values[1] - values[0]
	for i, v := range values {
		if v != values[0]+i*step {
			return 0
		}
	}
	return step
}

// list names values, with three or more in a row as a range.
func list(values []int, name func(int) string) string {
	var parts []string
	for len(values) > 0 {
		n := 1
		for n < len(values) && values[n] == values[0]+n {
			n++
		}
		if n < 3 {
			parts = append(parts, name(values[0]))
			values = values[1:]
		} else {
			parts = append(parts, name(values[0])+" to "+name(values[n-1]))
			values = values[n:]
		}
	}
	return english.WordSeries(parts, "and")
}

func clock(hour, minute int) string { return fmt.Sprintf("%02d:%02d", hour, minute) }
