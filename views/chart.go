package views

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/belfry-cron/belfry/runner/task"
)

// A chart is placed in percentages across and in pixels down, so that it fits
// any width while its text and patterns keep their size.
const (
	plotHeight = 120
	// minBarHeight keeps one failure visible beside a thousand good runs.
	minBarHeight = 5
)

// column is the i-th of n places across a chart.
type column struct{ i, n int }

func (c column) at(part float64) string {
	return fmt.Sprintf("%.2f%%", (float64(c.i)+part)*100/float64(c.n))
}

func (c column) width(part float64) string { return column{0, c.n}.at(part) }

// bar is a part of a column, measured up from the axis.
type bar struct {
	base, height int
	tone         Tone
}

func (b bar) y() string { return strconv.Itoa(plotHeight - b.base - b.height) }

func scaled(value, top int64) int {
	return max(minBarHeight, int(float64(value)/float64(top)*plotHeight))
}

// series counts the runs that ended in one way. Its tone picks its colour and texture.
type series struct {
	word   string
	tone   Tone
	status task.Status
	in     func(task.Hour) int
}

// daySeries is stacked from the axis up. Failures come first, so that those of different hours line up.
var daySeries = []series{
	{"failed", Bad, task.Failed, func(h task.Hour) int { return h.Failed }},
	{"with failed items", Warning, task.OK, func(h task.Hour) int { return h.Partial }},
	{"OK", Good, task.OK, func(h task.Hour) int { return h.OK }},
	{"skipped", Neutral, task.Skipped, func(h task.Hour) int { return h.Skipped }},
	{"cancelled", Busy, task.Cancelled, func(h task.Hour) int { return h.Cancelled }},
}

func (s series) total(hours ...task.Hour) (n int) {
	for _, h := range hours {
		n += s.in(h)
	}
	return n
}

func runsIn(hours ...task.Hour) (n int) {
	for _, s := range daySeries {
		n += s.total(hours...)
	}
	return n
}

// endings gives "2 failed, 58 OK".
func endings(hours ...task.Hour) string {
	var parts []string
	for _, s := range daySeries {
		if n := s.total(hours...); n > 0 {
			parts = append(parts, number(n)+" "+s.word)
		}
	}
	if len(parts) == 0 {
		return "no runs"
	}
	return strings.Join(parts, ", ")
}

// axisTop is a round number that no hour exceeds and whose half is whole.
func axisTop(hours []task.Hour) int {
	most := 0
	for _, h := range hours {
		most = max(most, runsIn(h))
	}
	step := 2
	for unit := 10; most > unit*2; unit *= 10 {
		step = unit
	}
	return max(1, (most+step-1)/step) * step
}

// stack returns an hour's bars, from the axis up. What minBarHeight adds to the
// short ones is taken from the tallest, so that the column's height stays true.
func stack(h task.Hour, top int) (bars []bar) {
	over := -scaled(int64(runsIn(h)), int64(top))
	tallest := 0
	for _, s := range daySeries {
		if n := s.in(h); n > 0 {
			b := bar{height: scaled(int64(n), int64(top)), tone: s.tone}
			bars = append(bars, b)
			over += b.height
			if b.height > bars[tallest].height {
				tallest = len(bars) - 1
			}
		}
	}
	base := 0
	for i := range bars {
		if i == tallest {
			bars[i].height = max(minBarHeight, bars[i].height-over)
		}
		bars[i].base = base
		base += bars[i].height
	}
	return bars
}

func (f Frame) hour(h task.Hour) string { return h.Start.In(f.zone()).Format("15:04") }

func runDuration(run task.Run) time.Duration { return run.EndedAt.Sub(run.StartedAt) }

// durations are the runs that did work and have ended, oldest first.
type durations struct {
	runs            []task.Run
	median, longest time.Duration
}

func (d durations) summary() string {
	runs := count(len(d.runs), "run")
	return "Of the last " + runs + ", the median took " + span(d.median) + " and the longest " + span(d.longest) + "."
}

func (f Frame) durationLabel(run task.Run) string {
	return "Run #" + itoa(run.ID) + " took " + span(runDuration(run)) + ": " + runStatus(run).word + ", " + f.exact(run.StartedAt)
}

func newDurations(recent []task.Run) (d durations) {
	var lengths []time.Duration
	for _, run := range slices.Backward(recent) {
		if run.EndedAt != nil && run.Status != task.Skipped {
			d.runs = append(d.runs, run)
			lengths = append(lengths, runDuration(run))
		}
	}
	if n := len(lengths); n > 0 {
		slices.Sort(lengths)
		d.median = (lengths[(n-1)/2] + lengths[n/2]) / 2
		d.longest = lengths[n-1]
	}
	return d
}

func (d durations) top() time.Duration { return max(d.longest, 2*time.Millisecond) }

func (d durations) bar(run task.Run) bar {
	return bar{height: scaled(int64(runDuration(run)), int64(d.top())), tone: runStatus(run).tone}
}

// column puts the newest run at the right edge, and keeps a few runs from growing wide.
func (d durations) column(i int) column {
	n := max(len(d.runs), 15)
	return column{n - len(d.runs) + i, n}
}

// axisSpan has one unit, to fit beside a chart.
func axisSpan(d time.Duration) string {
	switch {
	case d < time.Minute:
		return span(d)
	case d < time.Hour:
		return fmt.Sprintf("%.3g min", d.Round(6*time.Second).Minutes())
	}
	return fmt.Sprintf("%.3g h", d.Round(6*time.Minute).Hours())
}
