// Package advice finds settings that are valid but will not do what their
// author hopes. Each piece is one sentence that ends in its remedy.
package advice

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/task"
)

// NoCronToken is the advice for a configuration without a cron_token.
const NoCronToken = "cron_token is empty, so the trigger URL takes only named tokens; set it if an outside cron is to start tasks."

// Recent is how many of a task's latest runs ForTask can make use of.
const Recent = 30

const (
	day = 24 * time.Hour
	// lookAhead is how many due times are searched for the shortest and the longest gap.
	lookAhead = 400
)

// ForTask advises on a task, its schedule (nil for a manual task) and its latest runs, newest first.
func ForTask(t task.Task, s *schedule.Schedule, recent []task.Run, now time.Time) []string {
	recent = recent[:min(len(recent), Recent)]
	var all []string
	if s == nil {
		// The first task of its chain has the frequency.
		if len(t.After) == 0 {
			all = append(all, noFrequency(recent))
		}
	} else if shortest, longest := gaps(s.Spec, now); shortest > 0 {
		all = append(all, longGuard(t, shortest), longRuns(recent, shortest),
			uncoveredDates(t, longest), repeatedDates(t, shortest), uselessRetries(t, *s))
	}
	all = append(all, budgetOverTimeout(t), ForSQL(t.Action))
	if t.Items != nil {
		if sentence := ForSQL(t.Items.Done); sentence != "" {
			all = append(all, "In done, "+sentence)
		}
	}
	return slices.DeleteFunc(all, func(sentence string) bool { return sentence == "" })
}

// gaps measures the times between due times. It does so in UTC, so that a clock change is not taken for the rule.
func gaps(spec schedule.Spec, now time.Time) (shortest, longest time.Duration) {
	at := spec.Next(now, time.UTC)
	for range lookAhead {
		next := spec.Next(at, time.UTC)
		if at.IsZero() || next.IsZero() {
			break
		}
		gap := next.Sub(at)
		shortest = min(cmp.Or(shortest, gap), gap)
		longest = max(longest, gap)
		at = next
	}
	return shortest, longest
}

func noFrequency(recent []task.Run) string {
	startedBy := func(triggers ...task.Trigger) bool {
		return slices.ContainsFunc(recent, func(r task.Run) bool { return slices.Contains(triggers, r.Trigger) })
	}
	switch {
	case startedBy(task.Cron):
		return "The trigger URL starts it, but it has no stated frequency, so nobody is told if the calls stop; " +
			"add expect with the times of its crontab line."
	case len(recent) > 0 && !startedBy(task.CLI, task.API, task.Schedule):
		return "" // only people have ever started it
	}
	return "It has no stated frequency, so nobody is told if it stops running; " +
		"unless it is only run by hand, add schedule, or expect if an outside cron starts it."
}

func longGuard(t task.Task, period time.Duration) string {
	if t.AtMostOncePer < period {
		return ""
	}
	skipped := "runs will be skipped"
	if t.AtMostOncePer == period {
		skipped = "up to every other run will be skipped"
	}
	return fmt.Sprintf("The guard lasts %s and the task is due again after %s, so %s; "+
		"shorten at_most_once_per, to %s for instance.",
		durationText(t.AtMostOncePer), durationText(period), skipped, durationText(period*5/6))
}

func longRuns(recent []task.Run, period time.Duration) string {
	var ended, long int
	var longest time.Duration
	for _, r := range recent {
		// The end of an interrupted run is when it was found, not when it stopped.
		if r.EndedAt == nil || r.Status == task.Skipped || r.Code == "interrupted" {
			continue
		}
		ended++
		if took := r.EndedAt.Sub(r.StartedAt); took > period {
			long++
			longest = max(longest, took)
		}
	}
	if long == 0 {
		return ""
	}
	which := fmt.Sprintf("%d of the last %d runs", long, ended)
	if ended == 1 {
		which = "The last run"
	}
	return fmt.Sprintf("%s took longer than the interval of %s (up to %s), and a run that is due meanwhile is skipped; "+
		"lengthen the interval, or do less in one run.",
		which, durationText(period), durationText(longest))
}

// spans has the least and the most time that each value of dates covers.
var spans = map[task.Span]struct {
	least, most time.Duration
	often       string
}{
	task.Yesterday:     {day, day, "every day"},
	task.PreviousWeek:  {7 * day, 7 * day, "every week"},
	task.PreviousMonth: {28 * day, 31 * day, "every month"},
}

func uncoveredDates(t task.Task, longest time.Duration) string {
	span, ok := spans[t.Dates]
	if !ok || longest <= span.most {
		return ""
	}
	return fmt.Sprintf("With dates: %s and up to %s between runs, some dates never get a run; "+
		"run it %s.", t.Dates, durationText(longest), span.often)
}

func repeatedDates(t task.Task, shortest time.Duration) string {
	span, ok := spans[t.Dates]
	if !ok || t.OncePerDate != "" || max(shortest, t.AtMostOncePer) >= span.least {
		return ""
	}
	return fmt.Sprintf("With dates: %s and runs as little as %s apart, the same dates are run again; "+
		"add once_per_date: success unless that is meant.", t.Dates, durationText(shortest))
}

func uselessRetries(t task.Task, s schedule.Schedule) string {
	if t.OncePerDate != task.OnceAny || len(s.Retries) == 0 {
		return ""
	}
	return "With once_per_date: any a date has one attempt, so retries never run a failed date again; " +
		"write once_per_date: success, or remove retries."
}

// ForCatchUp takes the schedule as it was written, since a defined one always has a CatchUp.
func ForCatchUp(t task.Task, s *schedule.Schedule) string {
	if len(t.After) == 0 || s == nil || s.CatchUp == "" {
		return ""
	}
	return "With after, it runs for each date that the tasks before it finish, so catch_up has no effect; " +
		"remove it, or set it on the first task of the chain."
}

func budgetOverTimeout(t task.Task) string {
	timeout := cmp.Or(t.Timeout, time.Hour)
	if timeout < 0 || t.TimeBudget < timeout {
		return ""
	}
	return fmt.Sprintf("The timeout of %s ends a run as an error before its time_budget of %s can end it cleanly; "+
		"raise timeout, or lower time_budget.",
		durationText(timeout), durationText(t.TimeBudget))
}

// durationText spells a duration as belfry.yaml does.
func durationText(d time.Duration) string {
	switch {
	case d > day && d%day == 0:
		return fmt.Sprintf("%dd", d/day)
	case d < time.Minute:
		return d.Round(time.Millisecond).String()
	}
	text := d.Round(time.Second).String()
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace(text)
}
