package views

import (
	"slices"
	"time"

	"github.com/belfry-cron/belfry/runner/task"
)

// MonthLayout is how FieldMonth is written.
const MonthLayout = "2006-01"

// Calendar is one month of a task's business dates.
type Calendar struct {
	Month    time.Time // its first day
	Today    string    // in the task's zone
	Days     map[string]task.Day
	Expected []string // the dates that should have had a run by now
}

// Pick is the day or the range in a task's run form.
type Pick struct{ Date, Through string }

// with is the pick after a click on a day: the first picks it, the second makes
// a range, and the third starts again. calendar.js does the same in place.
func (p Pick) with(date string) Pick {
	switch {
	case p.Date == "" || p.Through != "":
		return Pick{Date: date}
	case p.Date == date:
		return Pick{}
	}
	return Pick{min(p.Date, date), max(p.Date, date)}
}

func (p Pick) includes(date string) bool {
	return date == p.Date || p.Date != "" && p.Date < date && date <= p.Through
}

var (
	statusDone       = status{"Done", glyphOK, Good}
	statusUnfinished = status{"Unfinished", glyphHalf, Warning}
	statusMissing    = status{"Missing", glyphWarning, Warning}

	dayStatuses = map[task.DayStatus]status{
		task.DayDone: statusDone, task.DayFailed: statusFailed, task.DayUnfinished: statusUnfinished, task.DayRunning: statusRunning,
	}
	legend = []status{statusDone, statusFailed, statusUnfinished, statusMissing, statusRunning}
)

// dayCell is a place in the month's grid. One outside the month has no date.
type dayCell struct {
	day    time.Time
	date   string
	status status
	runID  int64
}

func (s dayCell) label() string {
	if s.status.word == "" {
		return s.day.Format("Monday 2 January")
	}
	return s.day.Format("Monday 2 January") + ": " + s.status.word
}

// cells fills whole weeks, from Monday.
func (c Calendar) cells() []dayCell {
	cells := slices.Repeat([]dayCell{{}}, int(c.Month.Weekday()+6)%7)
	for day := c.Month; day.Month() == c.Month.Month(); day = day.AddDate(0, 0, 1) {
		s := dayCell{day: day, date: day.Format(time.DateOnly)}
		if record, tried := c.Days[s.date]; tried {
			s.status = dayStatuses[record.Status]
			s.runID = record.RunID
		} else if slices.Contains(c.Expected, s.date) {
			s.status = statusMissing
		}
		cells = append(cells, s)
	}
	return append(cells, make([]dayCell, (7-len(cells)%7)%7)...)
}

// statusCounts is the month's legend: each status that it has, with a count.
func statusCounts(cells []dayCell) (found []status) {
	days := map[status]int{}
	for _, s := range cells {
		days[s.status]++
	}
	for _, s := range legend {
		if days[s] > 0 {
			found = append(found, status{s.word + ": " + number(days[s]), s.shape, s.tone})
		}
	}
	return found
}

// month is the month so many after this one.
func (c Calendar) month(after int) string { return c.Month.AddDate(0, after, 0).Format(MonthLayout) }

func calendarPath(name, month string, pick Pick) string {
	return withQuery(TaskPath(name), field{FieldMonth, month}, field{FieldDate, pick.Date}, field{FieldThrough, pick.Through})
}
