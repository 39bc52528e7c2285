package views

import (
	"net/url"
	"strings"

	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/job"
)

// auditAction is an action of the audit log in words: a label for the filter,
// and a verb that the target follows.
type auditAction struct {
	name, label, verb string
	target            func(audit.Entry) link
}

var auditActions = []auditAction{
	{"task.run", "Run a task", "Ran", taskTarget},
	{"task.pause", "Pause a task", "Paused", taskTarget},
	{"task.resume", "Resume a task", "Resumed", taskTarget},
	{"task.forget", "Forget a task", "Forgot", taskTarget},
	{"trigger.cancel", "Cancel a trigger", "Cancelled a waiting trigger of", taskTarget},
	{"run.cancel", "Cancel a run", "Cancelled", runTarget},
	{"backfill.stop", "Stop a backfill", "Stopped the backfill of", taskTarget},
	{"backfill.resume", "Resume a backfill", "Resumed the backfill of", taskTarget},
	{"backfill.discard", "Discard a backfill", "Discarded the backfill of", taskTarget},
	{"guard.reset", "Reset a guard", "Reset the guard of", taskTarget},
	{"lock.release", "Release a lock", "Released the lock", targetOn(PathLocks)},
	{"job.retry", "Retry jobs", "Retried", recordsTarget},
	{"job.cancel", "Cancel jobs", "Cancelled", recordsTarget},
	{"job_type.pause", "Pause a job type", "Paused the job type", jobTypeTarget},
	{"job_type.resume", "Resume a job type", "Resumed the job type", jobTypeTarget},
	{"service.pause", "Pause a service", "Paused the service", targetOn(PathServices)},
	{"service.resume", "Resume a service", "Resumed the service", targetOn(PathServices)},
	{"schedule.run", "Run a schedule", "Ran the schedule", targetOn(PathSchedules)},
	{"schedule.disable", "Disable a schedule", "Disabled the schedule", targetOn(PathSchedules)},
	{"schedule.enable", "Enable a schedule", "Enabled the schedule", targetOn(PathSchedules)},
	{"parked.retry", "Retry parked items", "Retried", recordsTarget},
	{"retry.cancel", "Cancel a retry", "Cancelled a retry of parked items of", taskTarget},
	{"parked.clear", "Clear parked items", "Cleared", recordsTarget},
	{"parked.dismiss", "Dismiss parked items", "Dismissed", recordsTarget},
	{"hold.begin", "Hold all work", "Put all work on hold", noTarget},
	{"hold.release", "Release the hold", "Released the hold", noTarget},
	{"node.reload", "Reload the nodes", "Asked every node to reload", noTarget},
	{"database.adopt", "Adopt the database", "Adopted the database for", targetOn("")},
	{"notification.read", "Read notifications", "Read", notificationsTarget},
	{"alert.test", "Test the alerts", "Sent a test alert to", targetOn(PathNotifications)},
	{"user.sign_in", "Sign in", "Signed in", noTarget},
	{"user.sign_out", "Sign out", "Signed out", noTarget},
	{"user.add", "Add a user", "Added the user", userTarget},
	{"user.role", "Change a role", "Changed the role of", userTarget},
	{"user.password", "Change a password", "Changed the password of", userTarget},
	{"user.remove", "Remove a user", "Removed the user", userTarget},
	{"token.add", "Add a token", "Added the token", targetOn("")},
	{"token.remove", "Remove a token", "Removed the token", targetOn("")},
}

func auditActionNames() []string {
	names := make([]string, len(auditActions))
	for i, action := range auditActions {
		names[i] = action.name
	}
	return names
}

// auditActionOf shows an action that only a newer node knows as it is stored.
func auditActionOf(name string) auditAction {
	for _, action := range auditActions {
		if action.name == name {
			return action
		}
	}
	return auditAction{name, name, name, targetOn("")}
}

func targetOn(path string) func(audit.Entry) link {
	return func(e audit.Entry) link { return link{e.Target, path} }
}

func noTarget(audit.Entry) link { return link{} }

func taskTarget(e audit.Entry) link { return link{e.Target, TaskPath(e.Target)} }

func runTarget(e audit.Entry) link {
	return link{"run #" + e.Target, PathRuns + "/" + url.PathEscape(e.Target)}
}

func jobTypeTarget(e audit.Entry) link {
	return link{e.Target, JobsPath(job.Filter{Type: e.Target}, 0)}
}

// userTarget leads to the account's history, which outlasts the account.
func userTarget(e audit.Entry) link {
	return link{e.Target, auditPath(audit.Filter{Target: e.Target})}
}

func notificationsTarget(e audit.Entry) link {
	if e.Details.AllRead {
		return link{"all notifications", PathNotifications}
	}
	return link{"a notification", PathNotifications}
}

func recordsTarget(e audit.Entry) link {
	r := e.Details.Records
	switch {
	case r == nil:
		return link{label: e.Target}
	case r.All:
		return filterTarget(*r)
	case len(r.First) == 1:
		return recordLink(r.First[0])
	case r.Items:
		return link{"a selection of parked items", PathParked}
	case len(r.First) < r.Count+r.Merged:
		return link{"a selection of jobs", PathJobs}
	}
	ids := make([]string, len(r.First))
	for i, record := range r.First {
		ids[i] = "#" + record.Name()
	}
	return link{"jobs " + strings.Join(ids, ", "), PathJobs}
}

func recordLink(r audit.Record) link {
	if r.Queue == "" {
		return link{"job #" + r.Name(), JobPath(r.ID)}
	}
	return link{"item " + r.ItemID + " of " + r.Queue, ParkedPath(failure.Filter{Queue: r.Queue, Search: r.ItemID}, 0)}
}

// filterTarget links to the type or queue alone, since what was changed has left the rest of the filter.
func filterTarget(r audit.Records) link {
	f := r.Filter
	target := link{"jobs", JobsPath(job.Filter{Type: f.Group}, 0)}
	if r.Items {
		target = link{"parked items", ParkedPath(failure.Filter{Queue: f.Group}, 0)}
	}
	if f.Status != "" {
		target.label = strings.ReplaceAll(f.Status, "_", " ") + " " + target.label
	}
	if f.Group != "" {
		target.label += " of " + f.Group
	}
	switch {
	case f.CauseText != "":
		target.label += " with the cause “" + f.CauseText + "”"
	case f.Cause != "":
		target.label += " with one cause"
	}
	if f.Search != "" {
		target.label += " matching “" + f.Search + "”"
	}
	target.label = "all " + target.label
	return target
}
