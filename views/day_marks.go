package views

import (
	"fmt"
	"slices"
	"strings"
	"time"

	daily "github.com/belfry-cron/belfry/internal/timeline"
	"github.com/belfry-cron/belfry/runner/task"
)

// A look is how the timeline draws something: a bar of some height and, for all but a success, a shape on its start.
type look struct {
	class, name string
	tone        Tone
	height      int
	shape       string // a path around 0,0
}

const trackHeight = 28

var (
	lookOK        = look{"ran", "OK", Good, 12, ""}
	lookMany      = look{"many", "Many runs", Good, 6, ""}
	lookRunning   = look{"live", "Running", Busy, 12, "M-4-6l9 6l-9 6z"}
	lookSkipped   = look{"hollow", "Skipped", Neutral, 1, "M-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0-7 0"}
	lookCancelled = look{"hollow", "Cancelled", Neutral, 12, "M-4-4h8v8h-8z"}
	lookWait      = look{"wait", "Waited for a lock", Warning, 1, "M-4-5h8l-8 10h8z"}
	lookPartly    = look{"ran", "Items failed", Warning, 12, "M0-7l7 12h-14z"}
	lookFailed    = look{"ran", "Failed", Bad, 12, "M-7-4l3-3l4 4l4-4l3 3l-4 4l4 4l-3 3l-4-4l-4 4l-3-3l4-4z"}
	// looks is in the order of painting, so that trouble lies on top.
	looks = []look{lookMany, lookOK, lookSkipped, lookWait, lookRunning, lookCancelled, lookPartly, lookFailed}
)

func lookOf(run task.Run) look {
	switch {
	case run.Status == task.Running:
		return lookRunning
	case run.Status == task.Skipped:
		return lookSkipped
	case run.Status == task.Cancelled:
		return lookCancelled
	case run.Status == task.Failed:
		return lookFailed
	case run.FailedItems > 0:
		return lookPartly
	}
	return lookOK
}

// A mark is a link on a row of the timeline.
type mark struct {
	look
	x, width    string
	title, path string
}

// isRoutine marks are no stop for the keyboard: the row's link lists them.
func (l look) isRoutine() bool { return l.shape == "" || l == lookSkipped }

// scale places times in percent of a window.
type scale daily.Window

func (s scale) share(t time.Time) float64 {
	return min(max(100*float64(t.Sub(s.Start))/float64(s.End.Sub(s.Start)), 0), 100)
}

func (s scale) at(t time.Time) string { return fmt.Sprintf("%.2f%%", s.share(t)) }

// thinnestMark is not 0, because a rectangle without width has no outline either.
const thinnestMark = 0.05

func (s scale) mark(l look, from, to time.Time, title, path string) mark {
	return mark{l, s.at(from), fmt.Sprintf("%.2f%%", max(s.share(to)-s.share(from), thinnestMark)), title, path}
}

// ticks are the hours of the local clock that divide by three, so a clock change moves them.
func (f Frame) ticks(s scale) (ticks []time.Time) {
	const step = 15 * time.Minute // every zone's offset is a multiple
	for t := s.Start.Truncate(step); t.Before(s.End); t = t.Add(step) {
		if local := t.In(f.zone()); !t.Before(s.Start) && local.Minute() == 0 && local.Hour()%3 == 0 {
			ticks = append(ticks, local)
		}
	}
	return ticks
}

func (f Frame) stretchWords(from, to time.Time) string {
	return from.In(f.zone()).Format("15:04") + " to " + to.In(f.zone()).Format("15:04 MST")
}

func (f Frame) marks(s scale, row daily.Row) (marks []mark) {
	for _, hour := range row.Hours {
		marks = append(marks, f.hourMarks(s, row, hour)...)
	}
	for _, run := range row.Runs {
		path := RunPath(run.ID)
		if run.WaitedSince != nil {
			title := fmt.Sprintf("Run #%d waited %s for its lock", run.ID, span(run.StartedAt.Sub(*run.WaitedSince)))
			if run.WaitedFor != 0 {
				title += ", behind run #" + itoa(run.WaitedFor)
			}
			marks = append(marks, s.mark(lookWait, *run.WaitedSince, run.StartedAt, title, path))
		}
		if run.StartedAt.Before(s.End) {
			marks = append(marks, s.mark(lookOf(run), run.StartedAt, daily.EndOf(run, f.Now), f.markTitle(run), path))
		}
	}
	slices.SortStableFunc(marks, func(a, b mark) int { return slices.Index(looks, a.look) - slices.Index(looks, b.look) })
	return marks
}

func (f Frame) markTitle(run task.Run) string {
	title := fmt.Sprintf("Run #%d: %s, %s", run.ID, runStatus(run).word, f.exact(run.StartedAt))
	if run.Status == task.Skipped {
		return title + ". " + outcome(run)
	}
	return title + ", " + f.took(run)
}

// hourMarks draws an hour's counts: a band for a crowded row, and a shape for each unusual kind that no run shows.
func (f Frame) hourMarks(s scale, row daily.Row, hour task.Hour) (marks []mark) {
	end := hour.Start.Add(time.Hour)
	filter := task.Filter{Task: row.Task, Since: hour.Start, Until: end}
	title := f.stretchWords(hour.Start, end) + ": " + countWords(hour)
	shownEnd := slices.MinFunc([]time.Time{end, f.Now}, time.Time.Compare)
	if !row.Crowded {
		// These began before the window.
		filter.Since = time.Time{}
	} else if hour.OK > 0 {
		marks = append(marks, s.mark(lookMany, hour.Start, shownEnd, title, RunsPath(filter)))
	}
	add := func(l look, n int, counted, listed task.Status) {
		if n == 0 || row.HasRunIn(hour.Start, counted) {
			return
		}
		filter.Status = listed
		marks = append(marks, s.mark(l, hour.Start, shownEnd, title, RunsPath(filter)))
	}
	add(lookSkipped, hour.Skipped, task.Skipped, task.Skipped)
	add(lookCancelled, hour.Cancelled, task.Cancelled, task.Cancelled)
	add(lookPartly, hour.Partial, daily.Partial, task.OK)
	add(lookFailed, hour.Failed, task.Failed, task.Failed)
	return marks
}

const mostNamedInOverlap = 8

func mostAtOnce(overlaps []daily.Overlap) (most int) {
	for _, o := range overlaps {
		most = max(most, len(o.Tasks))
	}
	return most
}

// overlapMarks are as high as their share of the most tasks that ran at once.
func (f Frame) overlapMarks(s scale, overlaps []daily.Overlap) (marks []mark) {
	most := mostAtOnce(overlaps)
	for _, o := range overlaps {
		names := strings.Join(o.Tasks[:min(len(o.Tasks), mostNamedInOverlap)], ", ")
		if len(o.Tasks) > mostNamedInOverlap {
			names += " and more"
		}
		title := fmt.Sprintf("%s: %s at once (%s)", f.stretchWords(o.Start, o.End), count(len(o.Tasks), "task"), names)
		l := look{class: "overlap", tone: Busy, height: max((trackHeight-6)*len(o.Tasks)/most, 2)}
		marks = append(marks, s.mark(l, o.Start, o.End, title, RunsPath(task.Filter{Until: o.End})))
	}
	return marks
}
