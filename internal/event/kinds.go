package event

import (
	"fmt"
	"net/url"
	"time"
)

// The kinds. Their names are permanent: belfry.yaml, the API and webhooks use them.
var (
	KindItemFailed    = define("CRON_ITEM_FAILED", Traits{Title: "Items keep failing", Label: "Items exhausted", Tone: Bad})
	KindItemRejected  = define("CRON_ITEM_REJECTED", Traits{Title: "Items rejected", Tone: Bad})
	KindTaskFailed    = define("CRON_TASK_FAILED", Traits{Title: "Task failed", Tone: Bad})
	KindTaskMissed    = define("CRON_TASK_MISSED", Traits{Title: "Task missed", Label: "Run missed", Tone: Bad})
	KindTaskRecovered = define("CRON_TASK_RECOVERED", Traits{Title: "Task recovered", Tone: Good})
	KindJobFailed     = define("CRON_JOB_FAILED", Traits{Title: "Jobs failed", Label: "Job failed", Tone: Bad})
	KindPoolDown      = define("CRON_POOL_DOWN", Traits{Title: "Pool down", Tone: Bad})
	KindAlertFailed   = define("CRON_ALERT_FAILED", Traits{Title: "Alert not sent", Tone: Warning, NeverSent: true, Unnamed: true})

	KindQueueFailing   = define("CRON_QUEUE_FAILING", Traits{Title: "Queue failing", Tone: Bad})
	KindQueueBacklog   = define("CRON_QUEUE_BACKLOG", Traits{Title: "Jobs are waiting", Label: "Backlog", Tone: Warning})
	KindQueueRecovered = define("CRON_QUEUE_RECOVERED", Traits{Title: "Queue recovered", Tone: Good})
	KindNodeLost       = define("CRON_NODE_LOST", Traits{Title: "Node lost", Tone: Bad, Unnamed: true})

	KindServiceDown      = define("CRON_SERVICE_DOWN", Traits{Title: "Service down", Tone: Bad})
	KindServiceRecovered = define("CRON_SERVICE_RECOVERED", Traits{Title: "Service recovered", Tone: Good})

	KindHoldExpired = define("CRON_HOLD_EXPIRED", Traits{Title: "Hold expired", Tone: Warning, Unnamed: true})
)

// ItemsParked says that items of a queue have used up their attempts, or were rejected.
type ItemsParked struct {
	Queue string
	// Rejected is set for a permanent error.
	Rejected bool
	// RecordIDs has each item's record.
	RecordIDs []int64
	// The last of the items: its own id and its error.
	LastItemID, LastError string
}

// Notification implements Event.
func (e ItemsParked) Notification() Notification {
	n := Notification{Kind: KindItemFailed, Subject: e.Queue, parkedIDs: e.RecordIDs}
	one, many := "keeps failing", "keep failing"
	if e.Rejected {
		n.Kind = KindItemRejected
		one, many = "was rejected", "were rejected"
	}
	n.Text = fmt.Sprintf("1 item of %s %s. Item %s: %s", e.Queue, one, e.LastItemID, e.LastError)
	if count := len(e.RecordIDs); count > 1 {
		n.Text = fmt.Sprintf("%d items of %s %s. The last was %s: %s", count, e.Queue, many, e.LastItemID, e.LastError)
	}
	return n
}

// TaskFailed says that a task has failed as often in a row as its alert_after allows.
type TaskFailed struct {
	Task     string
	RunID    int64
	Failures int64
	// Date is the run's business date, if it is worth telling.
	Date  string
	Error string
}

// Notification implements Event.
func (e TaskFailed) Notification() Notification {
	text := e.Task + " failed"
	if e.Failures > 1 {
		text += fmt.Sprintf(" %d times in a row", e.Failures)
	}
	if e.Date != "" {
		text += " for " + e.Date
	}
	return Notification{Kind: KindTaskFailed, Subject: e.Task, Text: text + ": " + e.Error, Path: pathTo(RunPrefix, e.RunID)}
}

// TaskMissed says that a task has had no run for a due time.
type TaskMissed struct {
	Task string
	// Due is the first time that was missed, in the task's zone.
	Due   time.Time
	Times int64
	// Blocker is the step of the task's chain that held it up, if one did.
	Blocker string
}

// Notification implements Event.
func (e TaskMissed) Notification() Notification {
	text := fmt.Sprintf("%s did not run at %s", e.Task, e.Due.Format("2006-01-02 15:04 MST"))
	if e.Times > 1 {
		text += fmt.Sprintf(", and has missed %d times in all", e.Times)
	}
	if e.Blocker != "" {
		text += beforeBlocker + e.Blocker
	}
	return Notification{Kind: KindTaskMissed, Subject: e.Task, Text: text + ".", Path: TaskPrefix + e.Task}
}

// TaskRecovered says that a task has succeeded after a TaskFailed or a TaskMissed.
type TaskRecovered struct {
	Task      string
	RunID     int64
	WasMissed bool
	Failures  int64
	// Date is that of the run. NotDone has the dates that failed before it and are still not done.
	Date    string
	NotDone []string
}

// Notification implements Event.
func (e TaskRecovered) Notification() Notification {
	n := Notification{Kind: KindTaskRecovered, Subject: e.Task, Path: pathTo(RunPrefix, e.RunID)}
	switch {
	case len(e.NotDone) == 1:
		n.Text = fmt.Sprintf("%s succeeded for %s, but %s is still not done.", e.Task, e.Date, e.NotDone[0])
	case len(e.NotDone) > 1:
		n.Text = fmt.Sprintf("%s succeeded for %s, but %d dates from %s on are still not done.",
			e.Task, e.Date, len(e.NotDone), e.NotDone[0])
	case e.WasMissed:
		n.Text = e.Task + " has run again after it was missed."
	case e.Failures == 1:
		n.Text = e.Task + " works again after 1 failed run."
	default:
		n.Text = fmt.Sprintf("%s works again after %d failed runs.", e.Task, e.Failures)
	}
	return n
}

// JobsFailed says that jobs of a type have ended as failed.
type JobsFailed struct {
	Type string
	// Digest is what the jobs' ends are marked with.
	Digest    int64
	Count     int64
	LastID    int64
	LastError string
}

// Notification implements Event.
func (e JobsFailed) Notification() Notification {
	n := Notification{Kind: KindJobFailed, Subject: e.Type}
	if e.Count == 1 {
		n.Text = fmt.Sprintf("1 job of %s failed. Job %d: %s", e.Type, e.LastID, e.LastError)
		n.Path = pathTo(JobPrefix, e.LastID)
		return n
	}
	n.Text = fmt.Sprintf("%d jobs of %s failed. The last was job %d: %s", e.Count, e.Type, e.LastID, e.LastError)
	n.Path = "/jobs?" + url.Values{"type": {e.Type}, "status": {"failed"}, "digest": {fmt.Sprint(e.Digest)}}.Encode()
	return n
}

// AlertFailed says that the job which sends an alert has failed an attempt.
type AlertFailed struct {
	Channel string
	JobID   int64
	Error   string
}

// Notification implements Event.
func (e AlertFailed) Notification() Notification {
	text := fmt.Sprintf("An alert could not be sent by %s: %s", e.Channel, e.Error)
	return Notification{Kind: KindAlertFailed, Subject: e.Channel, Text: text, Path: pathTo(JobPrefix, e.JobID)}
}

// PoolDown says that a pool cannot start its workers.
type PoolDown struct{ Pool, Node, Error string }

// Notification implements Event.
func (e PoolDown) Notification() Notification {
	text := fmt.Sprintf("Pool %s cannot start its workers on %s: %s", e.Pool, e.Node, e.Error)
	return Notification{Kind: KindPoolDown, Subject: e.Pool, Text: text, Path: "/nodes"}
}

// HoldExpired says that a hold has ended by itself, since nobody released it.
type HoldExpired struct {
	Who, Reason string
	Lasted      time.Duration
}

// Notification implements Event.
func (e HoldExpired) Notification() Notification {
	text := "The hold"
	if e.Who != "" {
		text += " by " + e.Who
	}
	text += fmt.Sprintf(" was not released and has expired after %s, so work is starting again.", e.Lasted.Round(time.Second))
	if e.Reason != "" {
		text += " Its reason was: " + e.Reason
	}
	return Notification{Kind: KindHoldExpired, Subject: "hold", Text: text, Path: "/"}
}
