// Package timeline reads what ran in about 24 hours, at a cost that does not grow with the number of runs.
package timeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/runner/task"
)

const (
	// RowsPerPage is how many tasks a page has.
	RowsPerPage = 50
	// MaxRuns is how many runs of a task are drawn one by one: enough for one every 15 minutes, on a day of 25 hours.
	MaxRuns = 100
	// maxLongRuns bounds the runs of all tasks that took long or waited.
	maxLongRuns = 5000
)

// Window is the time from Start up to End.
type Window struct{ Start, End time.Time }

// Query asks for one page of a timeline.
type Query struct {
	Window
	// Tasks have a row even if they did not run. Others have one if they did.
	Tasks []string
	// Wanted picks the rows by name.
	Wanted func(name string) bool
	// Page counts from 0.
	Page int
}

// Timeline is one page of rows, those with trouble first and otherwise by name.
type Timeline struct {
	Window
	Rows []Row
	// Names has the tasks of every page, and also those that were not wanted.
	Names []string
	// Total counts the rows of every page, and Troubled those with trouble.
	Total, Troubled int
	// Overlaps has the rows' runs, and the long and running ones of the other pages.
	Overlaps []Overlap
	// Incomplete says that there were too many long runs to read.
	Incomplete bool
}

// Row is what one task did.
type Row struct {
	Task string
	// Runs have only the fields that say when and how they went. They are ordered by start.
	Runs []task.Run
	// Hours count what Runs leaves out, or all of a crowded row.
	Hours []task.Hour
	// Crowded says that the task ran too often for Runs to have more than the unusual ones.
	Crowded bool
	// Total counts the runs that ended in the window's hours.
	Total task.Hour
}

// Waits counts the runs that waited for their lock.
func (r Row) Waits() (n int) {
	for _, run := range r.Runs {
		if run.WaitedSince != nil {
			n++
		}
	}
	return n
}

// Trouble is 0 for a row with none, and higher the worse it is.
func (r Row) Trouble() int {
	switch {
	case r.Total.Failed > 0:
		return 3
	case r.Total.Partial+r.Total.Cancelled > 0:
		return 2
	case r.Waits() > 0:
		return 1
	}
	return 0
}

// Read returns a page of the timeline.
func Read(ctx context.Context, database *db.DB, q Query) (Timeline, error) {
	r := reader{queries: database.Queries, Window: q.Window, now: database.Now()}
	line := Timeline{Window: q.Window}
	rows, incomplete, err := r.outline(ctx, q.Tasks)
	if err != nil {
		return line, fmt.Errorf("read the timeline: %w", err)
	}
	line.Incomplete = incomplete
	for _, row := range rows {
		line.Names = append(line.Names, row.Task)
	}
	rows = slices.DeleteFunc(rows, func(row Row) bool { return !q.Wanted(row.Task) })
	slices.SortFunc(rows, func(a, b Row) int { return cmp.Or(b.Trouble()-a.Trouble(), cmp.Compare(a.Task, b.Task)) })
	line.Total = len(rows)
	for _, row := range rows {
		line.Troubled += min(row.Trouble(), 1)
	}
	first := min(min(q.Page, len(rows))*RowsPerPage, len(rows))
	line.Rows = rows[first:min(first+RowsPerPage, len(rows))]
	if err := r.fill(ctx, line.Rows); err != nil {
		return line, fmt.Errorf("read the timeline's runs: %w", err)
	}
	line.Overlaps = overlaps(rows, q.Window, r.now)
	return line, nil
}
