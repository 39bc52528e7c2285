package web

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/belfry-cron/belfry/runner/task"
	"github.com/belfry-cron/belfry/views"
)

func goodNews(format string, args ...any) views.Flash {
	return views.Flash{Tone: views.Good, Text: fmt.Sprintf(format, args...)}
}

// warn adds a sentence to a flash, which then is no longer good news.
func warn(flash *views.Flash, text string) {
	flash.Text += " " + text
	if flash.Tone == views.Good {
		flash.Tone = views.Warning
	}
}

// count gives "1 item" or "1,200 items".
func count(n int, noun string) string {
	return humanize.Comma(int64(n)) + " " + english.PluralWord(n, noun, "")
}

// runFlash tells how a run ended, and links to it.
func runFlash(run task.Run) views.Flash {
	flash := views.Flash{Tone: views.Warning}
	verdict := "finished"
	why := run.Message
	switch {
	case run.Status == task.Failed:
		flash.Tone = views.Bad
		verdict = "failed"
	case run.Status == task.Cancelled:
		verdict = "was cancelled"
	case run.Status == task.Skipped:
		verdict = "was skipped"
		why = cmp.Or(run.Message, strings.ReplaceAll(run.Reason, "_", " "))
	case run.FailedItems > 0:
		why = cmp.Or(run.Message, count(run.FailedItems, "item")+" failed")
	case run.Unfinished:
		verdict = "ended with work left for " + run.Date
		why = ""
	case run.Warning != "":
		why = cmp.Or(run.Message, run.Warning)
	default:
		flash.Tone = views.Good
	}
	flash.Text = run.Task + " " + verdict + "."
	if why != "" {
		flash.Text = run.Task + " " + verdict + ": " + strings.TrimSuffix(why, ".") + "."
	}
	if run.Reason == task.AlreadyRan {
		flash.Text += " To run it again, tick Force on the task's page."
	}
	if run.ID != 0 {
		flash.Link = views.RunPath(run.ID)
		flash.LinkText = "See the run"
	}
	return flash
}

// joinFlashes makes one flash of several, in the worst of their tones.
func joinFlashes(flashes []views.Flash) views.Flash {
	if len(flashes) == 1 {
		return flashes[0]
	}
	severity := map[views.Tone]int{views.Busy: 1, views.Warning: 2, views.Bad: 3}
	joined := views.Flash{Tone: views.Good, Link: views.PathRuns, LinkText: "See the runs"}
	for _, flash := range flashes {
		joined.Text = strings.TrimSpace(joined.Text + " " + flash.Text)
		if severity[flash.Tone] > severity[joined.Tone] {
			joined.Tone = flash.Tone
		}
	}
	return joined
}
