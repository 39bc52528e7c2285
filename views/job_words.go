package views

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/belfry-cron/belfry/internal/bulk"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/job"
)

// JobStatuses are the tabs of the list, in order.
var JobStatuses = []job.Status{job.Pending, job.Processing, job.Completed, job.Failed, job.Cancelled}

var jobStatuses = map[job.Status]status{
	job.Pending:    {"Pending", glyphClock, Neutral},
	job.Processing: {"Processing", glyphSpinner, Busy},
	job.Completed:  {"Completed", glyphOK, Good},
	job.Failed:     statusFailed,
	job.Cancelled:  statusCancelled,
}

var statusUnserved = status{"No node has this type", glyphWarning, Warning}

var statusPutOff = status{"Not ready yet", glyphClock, Neutral}

// isPutOff is false once the wait has become an error.
func isPutOff(j job.Job) bool { return j.LaterSince != nil && j.Code != action.CodeGaveUp }

func jobStatus(j job.Job) status {
	switch {
	case j.MergedInto != 0:
		return status{"Merged", glyphSkipped, Neutral}
	case j.Status == job.Processing && j.Cancelling:
		return status{"Cancelling", glyphSpinner, Warning}
	case j.WaitsFor != 0:
		return statusWaitsForTurn
	case j.Status == job.Pending && isPutOff(j):
		return statusPutOff
	case j.Status == job.Pending && j.LastError != "":
		return status{"Pending", glyphAgain, Warning}
	}
	return jobStatuses[j.Status]
}

func (p JobsPage) typeStatus(t job.Stats) status {
	switch {
	case t.Paused:
		return statusPaused
	case !t.Served:
		return statusUnserved
	case t.Pending > 0 && waitsForService(p.Services, t.Type):
		return status{"Waits for its service", glyphPlug, Warning}
	case t.Processing > 0:
		return status{"Working", glyphSpinner, Busy}
	case p.DownPools[t.Type] != "":
		return status{"Its pool is down", glyphFailed, Bad}
	case t.OldestDue != nil:
		return status{"Waiting", glyphClock, Neutral}
	}
	return status{"Idle", glyphEmpty, Neutral}
}

func (p JobsPage) types() []job.Stats {
	return slices.DeleteFunc(slices.Clone(p.Types), func(t job.Stats) bool {
		return p.Filter.Type != "" && t.Type != p.Filter.Type
	})
}

// stuckFirst keeps types whose jobs cannot start out of the folded part of the table.
func stuckFirst(types []job.Stats) []job.Stats {
	var stuck, moving []job.Stats
	for _, t := range types {
		if t.Paused || !t.Served && t.Pending > 0 {
			stuck = append(stuck, t)
		} else {
			moving = append(moving, t)
		}
	}
	return append(stuck, moving...)
}

func (p JobsPage) typeNames() []string {
	names := make([]string, len(p.Types))
	for i, t := range p.Types {
		names[i] = t.Type
	}
	return names
}

// keptFields are the parts of the filter that its form has no control for.
func (p JobsPage) keptFields() []field {
	kept := []field{{FieldStatus, string(p.Filter.Status)}}
	if p.Filter.Cause != "" {
		kept = append(kept, field{FieldCause, p.Filter.Cause}, field{FieldCauseType, p.Filter.Type})
	}
	return kept
}

// summarises is true when a summary that concerns these tabs belongs above the list.
func (p JobsPage) summarises(tabs ...job.Status) bool {
	onTab := p.Filter.Status == "" || slices.Contains(tabs, p.Filter.Status)
	return onTab && p.After == 0 && p.Filter.Search == "" && p.Filter.Cause == ""
}

func (p JobsPage) tabs() []tab {
	tabs := []tab{p.tab("All", "")}
	for _, s := range JobStatuses {
		tabs = append(tabs, p.tab(jobStatuses[s].word, s))
	}
	return tabs
}

// tab links to the jobs of a status. It drops the cause, which only failed jobs have.
func (p JobsPage) tab(label string, s job.Status) tab {
	filter := job.Filter{Type: p.Filter.Type, Status: s, Search: p.Filter.Search}
	t := tab{link: link{label, JobsPath(filter, 0)}, current: s == p.Filter.Status}
	if filter.Search == "" { // the totals cannot tell how many match a search
		t.count = number(p.Counts[s])
	}
	return t
}

func (p JobsPage) pathAfter(id int64) string {
	after := afterField(id)
	if id == p.Next.ID {
		after = field{FieldAfter, p.Next.String()}
	}
	return p.Stretch.on(withQuery(PathJobs, append(jobFilterFields(p.Filter), after)...))
}

func (p JobsPage) withoutCause() string {
	p.Filter.Cause = ""
	return JobsPath(p.Filter, 0)
}

func causeFilter(c job.Cause) job.Filter {
	return job.Filter{Type: c.Type, Status: job.Failed, Cause: c.Cause}
}

func causeID(c job.Cause) string { return causeAnchor(JobsPath(causeFilter(c), 0)) }

// causeAnchor is the id of a cause's row, made from the path of its list.
func causeAnchor(path string) string {
	sum := sha256.Sum256([]byte(path))
	return fmt.Sprintf("cause-%x", sum[:8])
}

// applies reports whether an action is offered for a status. The empty status stands for all.
func applies(verb bulk.Verb, s job.Status) bool {
	return s == "" || slices.Contains(bulk.Statuses[verb], s)
}

// retryLabel is what a retry means for jobs of a status, followed by scope.
func retryLabel(s job.Status, scope string) string {
	if s == job.Pending {
		return "Start" + scope + " now"
	}
	return "Retry" + scope
}

func searchHint(mayAct bool) string {
	if mayAct {
		return "Id, error or payload"
	}
	return "Id, label or error"
}

func attemptsOf(j job.Job) string { return number(j.Attempts) + " of " + number(j.MaxAttempts) }

// pace is how often the page refreshes. A search does not, since it reads too many rows.
func (p JobsPage) pace() time.Duration {
	if p.Filter.Search != "" {
		return never
	}
	return usually
}

// payloadPreview is the start of a payload, enough to tell one row from the next.
func payloadPreview(payload json.RawMessage) string {
	text := string(payload)
	if text == "{}" || text == "null" {
		return ""
	}
	if start := fmt.Sprintf("%.60s", text); start != text {
		return start + "…"
	}
	return text
}

// busy is true while the job is about to change, unless its page is too large to fetch every second.
func (p JobPage) busy(now time.Time) bool {
	size := len(p.Job.Payload)
	for _, a := range p.Attempts {
		size += len(a.Output)
	}
	starting := p.Job.Status == job.Pending && !p.Job.ScheduledAt.After(now) && p.Type.Served && !p.Type.Paused
	return size < longOutput && (starting && p.Job.WaitsFor == 0 || p.Job.Status == job.Processing)
}

// retryable leaves out a job that has an error but no attempt: it was never valid.
func retryable(j job.Job, now time.Time) bool {
	valid := j.Attempts > 0 || j.Code == ""
	return valid && (j.Status == job.Cancelled || j.Status == job.Failed) || j.Status == job.Pending && j.ScheduledAt.After(now)
}
