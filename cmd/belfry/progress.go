package main

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/belfry-cron/belfry/runner/task"
)

const (
	maxBar    = 40
	eraseLine = "\r\x1b[K"
)

// progress shows the days of a backfill: as a bar on a terminal, and otherwise as a line each.
type progress struct {
	out           io.Writer
	columns       int // of the terminal, or 0
	from, through string

	mu                      sync.Mutex
	last                    task.Progress
	ok, unfinished, skipped int
}

// start draws the bar while the first day runs.
func (p *progress) start(first task.Run) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.last.Done == 0 {
		p.draw(daysApart(p.from, first.Date), daysApart(p.from, p.through)+1, "running "+first.Date)
	}
}

func (p *progress) advance(day task.Progress) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.last = day
	run := day.Run
	outcome := string(run.Status)
	switch {
	case run.Status == task.Skipped:
		p.skipped++
		outcome += ": " + cmp.Or(run.Message, run.Reason)
	case run.Status != task.OK:
		outcome += ": " + run.Message
	case run.Unfinished:
		p.unfinished++
		outcome += ", with work left"
	default:
		p.ok++
	}
	if run.ID != 0 {
		outcome += fmt.Sprintf(" (run %d)", run.ID)
	}
	// On a terminal, only a day that failed or left work gets a line.
	if p.columns == 0 || run.Unfinished || !succeeded(run) {
		p.clear()
		fmt.Fprintf(p.out, "%s  %*d/%d  %s\n", run.Date, len(strconv.Itoa(day.Total)), day.Done, day.Total, outcome)
	}
	if succeeded(run) {
		p.draw(day.Done, day.Total, "through "+run.Date)
	}
}

// draw leaves the cursor at the start of the line, so that a log line covers the bar.
func (p *progress) draw(done, total int, state string) {
	if p.columns == 0 {
		return
	}
	label := fmt.Sprintf(" %*d/%d  %s", len(strconv.Itoa(total)), done, total, state)
	label = label[:min(len(label), p.columns-1)]
	width := min(maxBar, p.columns-1-len(label))
	filled := width * done / total
	fmt.Fprint(p.out, eraseLine, strings.Repeat("█", filled), strings.Repeat("░", width-filled), label, "\r")
}

func (p *progress) clear() {
	if p.columns > 0 {
		fmt.Fprint(p.out, eraseLine)
	}
}

func (p *progress) summary() string {
	var parts []string
	add := func(n int, what string) {
		if n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, what))
		}
	}
	add(p.ok, "ok")
	add(p.unfinished, "with work left")
	add(p.skipped, "skipped")
	add(p.last.Total-p.ok-p.unfinished-p.skipped, "before it was resumed")
	return strings.Join(parts, ", ")
}

// daysApart is for dates that the runner has accepted.
func daysApart(first, last string) int {
	a, _ := time.Parse(time.DateOnly, first)
	b, _ := time.Parse(time.DateOnly, last)
	return int(b.Sub(a).Hours()) / 24
}
