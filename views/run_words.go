package views

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/belfry-cron/belfry/runner/task"
)

var triggerNames = map[task.Trigger]string{
	task.Cron:     "Cron",
	task.Manual:   "Run now",
	task.Schedule: "Schedule",
	task.CLI:      "Command line",
	task.API:      "API",
	task.Backfill: "Backfill",
	task.After:    "Chain",
}

var skipReasons = map[string]string{
	task.AlreadyRunning: "Its lock was held",
	task.RanRecently:    "It ran recently",
	task.AlreadyRan:     "That date has had its run",
	task.WaitingForNode: "No node that can run it was serving",
	task.Later:          "It was not ready yet",
	task.Held:           "Work was on hold",
	task.Paused:         "The task was paused",
}

// startedBy is the person who started a run, or else what did.
func startedBy(run task.Run) string {
	if run.Trigger == task.Manual && run.Who != "" {
		return run.Who
	}
	return cmp.Or(triggerNames[run.Trigger], string(run.Trigger))
}

// outcome says in a few words what came of a run, or nothing if its status says it all.
func outcome(run task.Run) string {
	if run.Status != task.Skipped {
		return cmp.Or(run.Message, rowsChanged(run.Result), run.Warning)
	}
	why := cmp.Or(run.Message, skipReasons[run.Reason], run.Reason)
	if run.Count > 1 {
		return strings.TrimSpace(fmt.Sprintf("%s (%s times in a row)", why, number(run.Count)))
	}
	return why
}

// outcomeInList is a run's outcome in a list.
func outcomeInList(run task.Run, withDate bool) string {
	if !withDate || run.Status == task.Skipped {
		return outcome(run)
	}
	return strings.TrimSuffix("For "+run.Date+": "+outcome(run), ": ")
}

// rowsChanged words the result of an SQL action.
func rowsChanged(raw json.RawMessage) string {
	var result struct {
		Rows *int `json:"rows_affected"`
	}
	if err := json.Unmarshal(raw, &result); err != nil || result.Rows == nil {
		return ""
	}
	return count(*result.Rows, "row") + " changed"
}

func (f Frame) took(run task.Run) string {
	switch {
	case run.Status == task.Skipped:
		return ""
	case run.EndedAt == nil:
		return span(max(f.Now.Sub(run.StartedAt).Truncate(time.Second), time.Second))
	}
	return span(run.EndedAt.Sub(run.StartedAt))
}

func anyRunning(runs []task.Run) bool {
	return slices.ContainsFunc(runs, func(run task.Run) bool { return run.Status == task.Running })
}

func (p RunsPage) tabs() []tab {
	var tabs []tab
	for _, t := range []struct {
		label  string
		status task.Status
	}{
		{"All", ""}, {"Running", task.Running}, {"Failed", task.Failed},
		{"OK", task.OK}, {"Skipped", task.Skipped}, {"Cancelled", task.Cancelled},
	} {
		filter := p.Filter
		filter.Status = t.status
		filter.After = 0
		path := RunsPath(filter)
		tabs = append(tabs, tab{link: link{t.label, path}, current: t.status == p.Filter.Status})
	}
	return tabs
}

func (p RunsPage) isDated(name string) bool {
	return slices.ContainsFunc(p.Tasks, func(t task.Task) bool { return t.Name == name && t.IsDated() })
}

func (p RunsPage) pathAfter(id int64) string {
	p.Filter.After = id
	return RunsPath(p.Filter)
}

func taskNames(tasks []task.Task) []string {
	names := make([]string, len(tasks))
	for i, t := range tasks {
		names[i] = t.Name
	}
	return names
}
