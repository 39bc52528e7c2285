package views

import (
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/job"
)

// deed is an action of the audit log in words: a label for the filter, and a
// verb that the target follows.
type deed struct {
	action, label, verb string
	target              func(stored string) link
}

var deeds = []deed{
	{"task.run", "Run a task", "Ran", taskTarget},
	{"task.pause", "Pause a task", "Paused", taskTarget},
	{"task.resume", "Resume a task", "Resumed", taskTarget},
	{"run.cancel", "Cancel a run", "Cancelled", runTarget},
	{"backfill.resume", "Resume a backfill", "Resumed the backfill of", taskTarget},
	{"backfill.discard", "Discard a backfill", "Discarded the backfill of", taskTarget},
	{"guard.reset", "Reset a guard", "Reset the guard of", taskTarget},
	{"lock.release", "Release a lock", "Released the lock", targetOn(PathLocks)},
	{"job.retry", "Retry jobs", "Retried", jobsTarget},
	{"job.cancel", "Cancel jobs", "Cancelled", jobsTarget},
	{"job_type.pause", "Pause a job type", "Paused the job type", jobTypeTarget},
	{"job_type.resume", "Resume a job type", "Resumed the job type", jobTypeTarget},
	{"schedule.run", "Run a schedule", "Ran the schedule", targetOn(PathSchedules)},
	{"schedule.disable", "Disable a schedule", "Disabled the schedule", targetOn(PathSchedules)},
	{"schedule.enable", "Enable a schedule", "Enabled the schedule", targetOn(PathSchedules)},
	{"parked.retry", "Retry parked items", "Retried", parkedTarget},
	{"parked.clear", "Clear parked items", "Cleared", parkedTarget},
	{"parked.dismiss", "Dismiss parked items", "Dismissed", parkedTarget},
	{"notification.read", "Read notifications", "Read", notificationsTarget},
	{"alert.test", "Test the alerts", "Sent a test alert to", targetOn(PathNotifications)},
	{"user.sign_in", "Sign in", "Signed in", noTarget},
	{"user.sign_out", "Sign out", "Signed out", noTarget},
	{"user.add", "Add a user", "Added the user", userTarget},
	{"user.role", "Change a role", "Changed the role of", userTarget},
	{"user.password", "Change a password", "Changed the password of", userTarget},
	{"user.remove", "Remove a user", "Removed the user", userTarget},
}

func deedActions() []string {
	actions := make([]string, len(deeds))
	for i, d := range deeds {
		actions[i] = d.action
	}
	return actions
}

// deedOf shows an action that only a newer node knows as it is stored.
func deedOf(action string) deed {
	for _, d := range deeds {
		if d.action == action {
			return d
		}
	}
	return deed{action, action, action, targetOn("")}
}

func targetOn(path string) func(string) link {
	return func(name string) link { return link{name, path} }
}

func noTarget(string) link { return link{} }

func taskTarget(name string) link { return link{name, TaskPath(name)} }

func runTarget(id string) link { return link{"run #" + id, PathRuns + "/" + url.PathEscape(id)} }

func jobTypeTarget(name string) link { return link{name, JobsPath(job.Filter{Type: name}, 0)} }

// userTarget leads to the account's history, which outlasts the account.
func userTarget(name string) link { return link{name, auditPath(audit.Filter{Target: name})} }

func notificationsTarget(stored string) link {
	if strings.HasPrefix(stored, "all") {
		return link{"all notifications", PathNotifications}
	}
	return link{"a notification", PathNotifications}
}

func jobsTarget(stored string) link {
	ids, ticked := strings.CutPrefix(stored, "jobs ")
	if !ticked {
		return filterTarget("jobs", PathJobs, stored)
	}
	ids = strings.Trim(ids, "[]")
	if id, err := strconv.ParseInt(ids, 10, 64); err == nil {
		return link{"job #" + ids, JobPath(id)}
	}
	return link{"jobs #" + strings.Join(strings.Fields(ids), ", #"), PathJobs}
}

func parkedTarget(stored string) link {
	if strings.HasPrefix(stored, "records ") {
		return link{"a selection of parked items", PathParked}
	}
	if strings.HasPrefix(stored, "queue=") {
		return filterTarget("parked items", PathParked, stored)
	}
	queue, quoted, _ := strings.Cut(stored, " item ")
	id, err := strconv.Unquote(quoted)
	if err != nil {
		return link{stored, PathParked}
	}
	return link{"item " + id + " of " + queue, ParkedPath(failure.Filter{Queue: queue, Search: id}, 0)}
}

var storedField = regexp.MustCompile(`(\w+)=("(?:[^"\\]|\\.)+")(?: |$)`)

// filterTarget reads a filter that was stored as name="value" pairs. Its link
// keeps only the type or queue, since what was changed has left the rest.
func filterTarget(noun, path, stored string) link {
	for _, match := range storedField.FindAllStringSubmatch(stored, -1) {
		value, _ := strconv.Unquote(match[2])
		switch name := match[1]; name {
		case FieldType, FieldQueue:
			noun, path = noun+" of "+value, withQuery(path, field{name, value})
		case FieldStatus, FieldState:
			noun = strings.ReplaceAll(value, "_", " ") + " " + noun
		case FieldCause:
			noun += " with one cause"
		default:
			noun += " matching “" + value + "”"
		}
	}
	return link{"all " + noun, path}
}
