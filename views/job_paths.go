package views

import (
	"net/url"

	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/schedule"
)

// The pages of jobs and schedules, and their form actions.
const (
	PathJobs      = "/jobs" // query: FieldType, FieldStatus, FieldCause, FieldSearch, FieldAfter
	PathSchedules = "/schedules"

	// These two name their jobs as PathRetryParked names its items, with the
	// filter of PathJobs. They may first lead to a question.
	PathRetryJobs  = "/jobs/retry"
	PathCancelJobs = "/jobs/cancel"
)

// FieldCauseType is the type for which FieldCause was chosen. With another FieldType the cause is dropped.
const FieldCauseType = "cause_type"

// JobPath is a job's page.
func JobPath(id int64) string { return PathJobs + "/" + itoa(id) }

// JobsPath is the list of jobs under a filter, whose IDs and UniqueKey are ignored.
func JobsPath(filter job.Filter, after int64) string {
	return withQuery(PathJobs, append(jobFilterFields(filter), afterField(after))...)
}

// jobTypePath takes the verb "pause" or "resume".
func jobTypePath(name, verb string) string { return "/job-types/" + url.PathEscape(name) + "/" + verb }

// schedulePath takes the verb "enable" or "disable".
func schedulePath(s Schedule, verb string) string {
	return PathSchedules + "/" + string(s.Kind) + "/" + url.PathEscape(s.Name) + "/" + verb
}

func runSchedulePath(s Schedule) string {
	if s.Kind == schedule.Task {
		return RunNowPath(s.Name)
	}
	return schedulePath(s, "run")
}

func jobFilterFields(filter job.Filter) []field {
	return []field{
		{FieldType, filter.Type},
		{FieldStatus, string(filter.Status)},
		{FieldCause, filter.Cause},
		{FieldSearch, filter.Search},
	}
}

// jobFields name the jobs that an action is for.
func jobFields(filter job.Filter) []field {
	if len(filter.IDs) > 0 && filter.Search == "" {
		return idFields(filter.IDs)
	}
	return append(jobFilterFields(filter), field{FieldAll, "1"})
}
