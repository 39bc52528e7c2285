package views

import (
	"net/url"
	"strconv"
	"time"

	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/task"
)

// Pages. No path in this file has the prefix: pages add Frame.Prefix.
const (
	PathHome          = "/"
	PathLogin         = "/login" // also POST: FieldUsername, FieldPassword, FieldNext
	PathTasks         = "/tasks"
	PathRuns          = "/runs" // query: see RunsPath
	PathLocks         = "/locks"
	PathParked        = "/parked"        // query: FieldQueue, FieldState, FieldCause, FieldSearch, FieldAfter
	PathNotifications = "/notifications" // query: FieldAfter
	PathNodes         = "/nodes"
	PathAudit         = "/audit"   // query: FieldWho, FieldAction, FieldTarget, FieldAfter
	PathUsers         = "/users"   // also POST: FieldUsername, FieldPassword, FieldRole
	PathAccount       = "/account" // also POST: FieldOldPassword, FieldPassword, FieldRepeat
	PathStatic        = "/static/" // static.Handler, open to strangers
)

// Form actions, all POST. Every form also carries FieldBack.
const (
	PathLogout      = "/logout"
	PathReleaseLock = "/locks/release" // FieldName, FieldSince
	PathTestAlert   = "/notifications/test"
	PathMarkAllRead = "/notifications/read" // FieldThrough

	// These three act on the items named by FieldID, which may repeat, or, when
	// FieldAll is set, on all that match FieldQueue, FieldState, FieldCause and
	// FieldSearch. With neither, nothing was ticked. Clearing or dismissing more
	// than one item first leads to BulkQuestion, unless FieldConfirm is set.
	PathRetryParked   = "/parked/retry"
	PathClearParked   = "/parked/clear"
	PathDismissParked = "/parked/dismiss"
)

// Names of form fields and query parameters.
const (
	FieldBack     = "back" // the Frame.URL to return to
	FieldUsername = "username"
	FieldPassword = "password"
	FieldNext     = "next"
	FieldDate     = "date"
	FieldMonth    = "month"
	FieldForce    = "force"  // "1" or absent
	FieldParam    = "param." // followed by the param's name
	FieldName     = "name"
	FieldTask     = "task"
	FieldType     = "type"
	FieldStatus   = "status"
	FieldAfter    = "after"
	FieldID       = "id"
	FieldAll      = "all" // "1" or absent
	FieldQueue    = "queue"
	FieldState    = "state"
	FieldCause    = "cause"
	FieldSearch   = "q"
	FieldConfirm  = "confirm" // "1" or absent
	FieldSince    = "since"   // when the lock or the guard that was shown was taken, in Unix microseconds
	FieldThrough  = "through" // the last day of a range, or the newest notification that the user was shown

	FieldOldPassword = "old_password"
	FieldRepeat      = "repeat" // the new password again
	FieldRole        = "role"
	FieldWho         = "who"
	FieldAction      = "action"
	FieldTarget      = "target"
)

// RefreshHeader is set to "1" when a page fetches itself again. Such a request
// must not use up the flash.
const RefreshHeader = "X-Belfry-Refresh"

// TaskPath is a task's page. Its query: FieldMonth, FieldDate, FieldThrough.
func TaskPath(name string) string { return PathTasks + "/" + url.PathEscape(name) }

// RunNowPath starts a run, with FieldDate, FieldThrough, FieldForce and FieldParam, all optional.
// A day whose turn has not come is first answered with EarlyRunQuestion, unless FieldConfirm is set.
func RunNowPath(name string) string { return TaskPath(name) + "/run" }

// PausePath pauses a task.
func PausePath(name string) string { return TaskPath(name) + "/pause" }

// ResumePath ends a task's pause.
func ResumePath(name string) string { return TaskPath(name) + "/resume" }

// ResetGuardPath resets a task's guard, with FieldSince.
func ResetGuardPath(name string) string { return TaskPath(name) + "/reset-guard" }

func backfillPath(id int64, action string) string { return "/backfills/" + itoa(id) + "/" + action }

// DiscardQuestionPath asks whether to discard a backfill.
func DiscardQuestionPath(id int64, back string) string {
	return withQuery(backfillPath(id, "discard"), field{FieldBack, back})
}

// RunPath is a run's page.
func RunPath(id int64) string { return PathRuns + "/" + itoa(id) }

// CancelRunPath cancels a run.
func CancelRunPath(id int64) string { return RunPath(id) + "/cancel" }

// ParkedItemPath is a parked item's page.
func ParkedItemPath(id int64) string { return PathParked + "/" + itoa(id) }

// MarkReadPath marks one notification as read. FieldBack is its link
// when the user opened it.
func MarkReadPath(id int64) string { return PathNotifications + "/" + itoa(id) + "/read" }

// RunsPath is the history under a filter, whose Limit is ignored.
func RunsPath(filter task.Filter) string {
	return withQuery(
		PathRuns,
		field{FieldTask, filter.Task},
		field{FieldStatus, string(filter.Status)},
		field{FieldTrigger, string(filter.Trigger)},
		field{FieldDate, filter.Date},
		timeField(FieldSince, filter.Since),
		timeField(FieldUntil, filter.Until),
		afterField(filter.After),
	)
}

// ParkedPath is the list of parked items under a filter, whose IDs are ignored.
func ParkedPath(filter failure.Filter, after int64) string {
	return withQuery(PathParked, append(filterFields(filter), afterField(after))...)
}

// NotificationsPath is a page of notifications.
func NotificationsPath(after int64) string {
	return withQuery(PathNotifications, afterField(after))
}

// UserPath is a user's page. Below it, /role takes FieldRole, /password takes
// FieldPassword, and /remove asks first unless FieldConfirm is set.
func UserPath(id int64) string { return PathUsers + "/" + itoa(id) }

func auditPath(filter audit.Filter) string {
	return withQuery(
		PathAudit,
		field{FieldWho, filter.Who},
		field{FieldAction, filter.Action},
		field{FieldTarget, filter.Target},
		afterField(filter.After),
	)
}

// field is a form field or a query parameter. One with no value is left out.
type field struct{ name, value string }

func afterField(id int64) field {
	if id == 0 {
		return field{}
	}
	return field{FieldAfter, itoa(id)}
}

func sinceField(t time.Time) field { return field{FieldSince, itoa(t.UnixMicro())} }

func idFields(ids []int64) []field {
	fields := make([]field, len(ids))
	for i, id := range ids {
		fields[i] = field{FieldID, itoa(id)}
	}
	return fields
}

func filterFields(filter failure.Filter) []field {
	return []field{
		{FieldQueue, filter.Queue},
		{FieldState, string(filter.State)},
		{FieldCause, filter.Cause},
		{FieldSearch, filter.Search},
	}
}

func withQuery(path string, fields ...field) string {
	query := url.Values{}
	for _, f := range fields {
		if f.value != "" {
			query.Set(f.name, f.value)
		}
	}
	if len(query) == 0 {
		return path
	}
	return path + "?" + query.Encode()
}

func itoa(n int64) string { return strconv.FormatInt(n, 10) }
