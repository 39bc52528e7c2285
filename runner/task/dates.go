package task

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/belfry-cron/belfry/db"
)

// maxDays is the longest backfill.
const maxDays = 366

// Once says which business dates a task does not run again.
type Once string

// The values of OncePerDate.
const (
	// OnceAny skips a date that has had an attempt.
	OnceAny Once = "any"
	// OnceSuccess skips a date that is done, so one that failed can be run again.
	OnceSuccess Once = "success"
)

// Span is the days that a trigger with no date stands for.
type Span string

// The values of Dates.
const (
	Yesterday     Span = "yesterday"
	PreviousWeek  Span = "previous_week" // Monday to Sunday
	PreviousMonth Span = "previous_month"
)

// IsDated reports whether the task's work depends on its business date.
func (t Task) IsDated() bool { return t.OncePerDate != "" || t.Dates != "" }

// DatesOn returns the business dates that a trigger on that day runs, oldest first.
func (t Task) DatesOn(date string) []string {
	day, _ := time.Parse(time.DateOnly, date)
	switch t.Dates {
	case Yesterday:
		return daysBetween(day.AddDate(0, 0, -1), day.AddDate(0, 0, -1))
	case PreviousWeek:
		monday := day.AddDate(0, 0, -(int(day.Weekday())+6)%7)
		return daysBetween(monday.AddDate(0, 0, -7), monday.AddDate(0, 0, -1))
	case PreviousMonth:
		first := day.AddDate(0, 0, 1-day.Day())
		return daysBetween(first.AddDate(0, -1, 0), first.AddDate(0, 0, -1))
	}
	return []string{date}
}

func daysBetween(first, last time.Time) (days []string) {
	for day := first; !day.After(last); day = day.AddDate(0, 0, 1) {
		days = append(days, day.Format(time.DateOnly))
	}
	return days
}

func (t Task) today(now time.Time) string { return now.In(t.Location).Format(time.DateOnly) }

// daysOf checks a request's dates and returns the days that it runs.
func (t Task) daysOf(req Request, now time.Time) ([]string, error) {
	today := t.today(now)
	if req.Date == "" && req.Through == "" {
		return t.DatesOn(today), nil
	}
	parse := func(date string) (time.Time, error) {
		day, err := time.Parse(time.DateOnly, date)
		if err != nil {
			return day, fmt.Errorf("%w %.40q: write a day that exists as YYYY-MM-DD, such as %s", ErrInvalidDate, date, today)
		}
		// A date that is marked done ahead of time would be skipped when it comes.
		if date > today && (req.Trigger == Cron || req.Through != "") {
			return day, fmt.Errorf("%w: %s is in the future; today is %s", ErrInvalidDate, date, today)
		}
		return day, nil
	}
	first, err := parse(req.Date)
	if err != nil || req.Through == "" {
		return []string{req.Date}, err
	}
	last, err := parse(req.Through)
	switch {
	case err != nil:
		return nil, err
	case last.Before(first):
		return nil, fmt.Errorf("%w: the range ends on %s, before it starts on %s", ErrInvalidDate, req.Through, req.Date)
	case last.After(first.AddDate(0, 0, maxDays-1)):
		return nil, fmt.Errorf("%w: a range has at most %d days", ErrInvalidDate, maxDays)
	}
	return daysBetween(first, last), nil
}

// DayStatus is how a business date stands.
type DayStatus string

// The statuses of a date. One that is done stays so, whatever a later run does.
const (
	DayRunning DayStatus = "running"
	DayDone    DayStatus = "done"
	DayFailed  DayStatus = "failed"
	// DayUnfinished had a run that did not fail, but left work or skipped itself.
	DayUnfinished DayStatus = "unfinished"
)

// Day is the record of a business date. It outlives the retention of runs.
type Day struct {
	Status DayStatus
	// RunID is the date's latest run, which may have been cleaned away.
	RunID int64
}

// Calendar returns, by date, the days of a range on which the task was tried.
func (s *Set) Calendar(ctx context.Context, name, from, to string) (map[string]Day, error) {
	t, err := s.Find(ctx, name)
	if err != nil {
		return nil, err
	}
	rows, err := s.node.DB.ListDates(ctx, db.ListDatesParams{Task: t.Name, FromDate: from, ToDate: to})
	if err != nil {
		return nil, fmt.Errorf("read the dates of %s: %w", name, err)
	}
	days := map[string]Day{}
	for _, row := range rows {
		day := Day{Status: DayStatus(row.Status), RunID: row.RunID}
		if row.Done && day.Status != DayRunning {
			day.Status = DayDone
		}
		days[row.BusinessDate] = day
	}
	return days, nil
}

// startDate marks the run's date as running.
func (next nextRun) startDate(ctx context.Context, tx *db.Tx, runID int64) error {
	day := db.StartDateParams{Task: next.task.Name, BusinessDate: next.date, RunID: runID}
	if found, err := tx.StartDate(ctx, day); err != nil || found > 0 {
		return err
	}
	return tx.InsertDate(ctx, db.InsertDateParams(day))
}

// endDate records what a run has made of its date.
func endDate(ctx context.Context, tx *db.Tx, run Run) error {
	status := DayFailed
	switch {
	case run.Status == OK && !run.Unfinished:
		status = DayDone
	case run.Status == OK || run.Status == Skipped:
		status = DayUnfinished
	}
	row, err := tx.GetDate(ctx, db.GetDateParams{Task: run.Task, BusinessDate: run.Date})
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	if row.RunID != run.ID {
		return nil
	}
	done := row.Done || status == DayDone
	err = tx.EndDate(ctx, db.EndDateParams{Task: run.Task, BusinessDate: run.Date, Status: string(status), Done: done})
	if err != nil || status == DayFailed || run.Unfinished {
		return err
	}
	return removeFromBackfills(ctx, tx, run, status == DayDone)
}
