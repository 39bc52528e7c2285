package views

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	daily "github.com/belfry-cron/belfry/internal/timeline"
	"github.com/belfry-cron/belfry/runner/task"
)

// PathTimeline takes FieldDate or FieldUntil, and FieldSearch, FieldGroup and FieldPage.
const PathTimeline = "/timeline"

// FieldPage counts from 1.
const FieldPage = "page"

// TimelinePage is the argument of [Timeline].
type TimelinePage struct {
	daily.Timeline
	Filter NameFilter
	Date   string    // set if a calendar day was asked for
	Until  time.Time // set if an end was asked for
	Page   int       // counts from 0
}

func (p TimelinePage) path() string {
	fields := append(p.Filter.fields(), field{FieldDate, p.Date}, timeField(FieldUntil, p.Until))
	if p.Page > 0 {
		fields = append(fields, field{FieldPage, strconv.Itoa(p.Page + 1)})
	}
	return withQuery(PathTimeline, fields...)
}

// moved is the path of the first page of the day before or after.
func (p TimelinePage) moved(days int) string {
	p.Page = 0
	if date, err := time.Parse(time.DateOnly, p.Date); err == nil {
		p.Date = date.AddDate(0, 0, days).Format(time.DateOnly)
	} else {
		p.Until = p.End.AddDate(0, 0, days)
	}
	return p.path()
}

func (p TimelinePage) pagePath(page int64) string {
	p.Page = int(page)
	return p.path()
}

// nextPage is 0 on the last.
func (p TimelinePage) nextPage() int64 {
	if len(p.Rows) == 0 || p.firstRow()+len(p.Rows) >= p.Total {
		return 0
	}
	return int64(p.Page + 1)
}

func (p TimelinePage) firstRow() int { return p.Page * daily.RowsPerPage }

// refresh is slow, since the marks move by less than a pixel a minute.
func (p TimelinePage) refresh(now time.Time) time.Duration {
	if p.End.Before(now) || p.Filter.Search != "" {
		return never
	}
	return 30 * time.Second
}

func (f Frame) windowWords(w daily.Window) string {
	const layout = "Mon 2 Jan, 15:04 MST"
	words := w.Start.In(f.zone()).Format(layout) + " to " + w.End.In(f.zone()).Format(layout) + "."
	if length := w.End.Sub(w.Start); length != day {
		words += " The clocks change, so that is " + span(length) + "."
	}
	return words
}

func (p TimelinePage) summary() string {
	words := count(p.Total, "task") + ", " + number(p.Troubled) + " with trouble"
	if p.Total > len(p.Rows) {
		words += fmt.Sprintf("; this page has %s to %s", number(p.firstRow()+1), number(p.firstRow()+len(p.Rows)))
	}
	return words + "."
}

// rowSection is rows under one heading.
type rowSection struct {
	link
	rows []daily.Row
}

func (p TimelinePage) sections() (sections []rowSection) {
	g := newGrouping(p.Names)
	for _, row := range p.Rows {
		heading := link{label: "Other tasks"}
		if row.Trouble() > 0 {
			heading.label = "Trouble"
		} else if group := g.of(row.Task); group != "" {
			narrowed := p
			narrowed.Filter.Group = group
			heading = link{group, narrowed.pagePath(0)}
		}
		i := slices.IndexFunc(sections, func(s rowSection) bool { return s.link == heading })
		if i < 0 {
			i = len(sections)
			sections = append(sections, rowSection{link: heading})
		}
		sections[i].rows = append(sections[i].rows, row)
	}
	return sections
}

// countWords names what is not 0: "2 failed, 24 OK".
func countWords(h task.Hour) string {
	var parts []string
	for _, part := range []struct {
		n    int
		word string
	}{{h.Failed, "failed"}, {h.Partial, "with failed items"}, {h.Cancelled, "cancelled"}, {h.OK, "OK"}, {h.Skipped, "skipped"}} {
		if part.n > 0 {
			parts = append(parts, number(part.n)+" "+part.word)
		}
	}
	return strings.Join(parts, ", ")
}

func rowWords(row daily.Row) string {
	parts := []string{countWords(row.Total)}
	if waits := row.Waits(); waits > 0 {
		parts = append(parts, number(waits)+" waited")
	}
	if anyRunning(row.Runs) {
		parts = append(parts, "running")
	}
	words := strings.TrimPrefix(strings.Join(parts, ", "), ", ")
	if len(row.Runs) > 0 {
		return cmp.Or(words, "Ended later")
	}
	return cmp.Or(words, "No runs")
}

// runsOf is the list of the runs that a row's task started in the window.
func (p TimelinePage) runsOf(row daily.Row) string {
	return RunsPath(task.Filter{Task: row.Task, Since: p.Start, Until: p.End})
}
