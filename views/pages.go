package views

import (
	"github.com/belfry-cron/belfry/internal/bulk"
	"github.com/belfry-cron/belfry/runner/bell"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/lock"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/service"
	"github.com/belfry-cron/belfry/runner/task"
	"github.com/belfry-cron/belfry/runner/timing"
)

// LoginPage is the argument of [Login].
type LoginPage struct {
	Username string // as typed in a failed attempt
	Next     string // where to go afterwards, without the prefix
	Error    string
}

// TasksPage is the argument of [Tasks].
type TasksPage struct {
	States    []task.State // of every task; the page applies the filter
	Filter    NameFilter
	Parked    []failure.Group // of every queue
	Schedules []Schedule
	Servers   map[string][]string // by task, the serving nodes that can run it
}

// TaskPage is the argument of [Task].
type TaskPage struct {
	State        task.State
	Parked       []failure.Group // those of other queues are ignored
	Retries      []task.WaitingRetry
	Requests     []task.WaitingRequest
	Nodes        []string    // the serving nodes that can run it
	Guard        *task.Guard // nil unless the task's guard is fresh
	Schedules    []Schedule  // all but the task's own are ignored
	BaseURL      string      // scheme, host and prefix, with no final slash
	HasCronToken bool
	Calendar     *Calendar  // nil leaves it out
	Chain        task.Chain // has no steps for a task with no link
	Form         RunForm
	Posted       bool                 // the page answers a POST of its form, so it does not fetch itself again
	Backfills    []task.BackfillState // the task's own
	Advice       []string
	Periods      []timing.Period
	Service      *service.Status // nil if the task names none
}

// RunsPage is the argument of [Runs].
type RunsPage struct {
	Runs   []task.Run
	Filter task.Filter
	Tasks  []task.Task // the filter's choices
	Next   int64       // After of the next page; 0 on the last
}

// RunPage is the argument of [Run].
type RunPage struct {
	Run                   task.Run
	Output                string
	Items                 []task.TriedItem
	ItemsAfter, NextItems int64 // where this page of Items and the next begin, or 0
	Defined               bool  // the task still exists, so it can run again
}

// LocksPage is the argument of [Locks].
type LocksPage struct {
	Locks     []lock.Row
	Guards    []task.Guard
	Tasks     []task.Task // to show which of them share a lock
	AppLocks  []task.AppLockState
	Schedules []Schedule           // to show which tasks wait
	Backfills []task.BackfillState // one that is running holds its locks between two runs too
}

// ParkedPage is the argument of [Parked].
type ParkedPage struct {
	Groups  []failure.Group // a summary of all; the page applies the filter
	Retries []task.WaitingRetry
	InRetry []int64 // those of Items that a retry has yet to try
	Items   []failure.Item
	Filter  failure.Filter
	Stretch Stretch
	Bulks   []bulk.Action // those going on
	Total   int           // items that match Filter, on all pages
	After   int64         // 0 on the first page
	Next    int64         // After of the next page; 0 on the last
}

// ParkedItemPage is the argument of [ParkedItem].
type ParkedItemPage struct {
	Item    failure.Item
	Link    string // the row in the application's own admin, or ""
	Defined bool   // the queue is a task's, so Retry starts a run
	InRetry bool   // a retry has yet to try it
}

// JobsPage is the argument of [Jobs].
type JobsPage struct {
	DownPools map[string]string // by job type, the name of its pool if that is down
	Services  []service.Status
	Types     []job.Stats        // all of them; the page applies the filter
	Counts    map[job.Status]int // of the filter's type
	Causes    []job.Cause        // the largest under the filter, at most one more than MaxJobCauses
	Periods   []timing.Period    // of the filter's type
	Jobs      []job.Job
	Filter    job.Filter
	Stretch   Stretch
	Bulks     []bulk.Action // those going on
	Total     int           // jobs that match Filter, on all pages
	After     int64         // 0 on the first page
	Next      job.Position  // of the next page; zero on the last
}

// JobPage is the argument of [Job].
type JobPage struct {
	DownPool    string // the name of the type's pool, if that is down
	Job         job.Job
	Attempts    []job.Attempt
	Type        job.Stats
	Description string          // of the type
	Service     *service.Status // nil if the type names none
	// Order has the first unfinished jobs with the job's order key.
	Order []job.Job
}

// Schedule is a schedule as pages show it.
type Schedule struct {
	schedule.State
	Paused bool // its task or job type is
	// ClosedService is its task's service, while that takes no calls.
	ClosedService string
}

// SchedulesPage is the argument of [Schedules].
type SchedulesPage struct {
	Schedules []Schedule
}

// NotificationsPage is the argument of [Notifications].
type NotificationsPage struct {
	Notifications []bell.Notification
	Channels      []string // where alerts go
	After         int64    // 0 on the first page
	Next          int64    // After of the next page; 0 on the last
}

// ErrorPage is the argument of [Error]. Its frame needs no user.
type ErrorPage struct {
	Status  int
	Message string // optional: each status has a sentence of its own
}
