package job

import (
	"encoding/json"
	"errors"
	"time"

	"github.com/belfry-cron/belfry/runner/action"
)

var (
	// ErrNotFound says that there is no such job, or no longer.
	ErrNotFound = errors.New("no such job")
	// ErrUnknownType says that no node has ever defined the type.
	ErrUnknownType = errors.New("unknown job type")
	// ErrInvalid refuses a request, and ErrTooLarge comes with it for a payload over the limit.
	ErrInvalid  = errors.New("invalid job")
	ErrTooLarge = errors.New("over the limit of 1 MiB")
)

// Status is where a job is in its life.
type Status string

// The statuses.
const (
	Pending    Status = "pending"
	Processing Status = "processing"
	Completed  Status = "completed"
	Failed     Status = "failed"
	Cancelled  Status = "cancelled"
)

// endStatus is how belfry_job_ends spells a final status.
type endStatus = int16

const (
	endCompleted endStatus = iota + 1
	endFailed
	endCancelled
)

var endStatuses = map[endStatus]Status{endCompleted: Completed, endFailed: Failed, endCancelled: Cancelled}

// endStatusOf is 0 for a status that is not final.
func endStatusOf(status Status) endStatus {
	for code, s := range endStatuses {
		if s == status {
			return code
		}
	}
	return 0
}

// Job is one unit of queued work.
type Job struct {
	ID        int64           `json:"id"`
	Type      string          `json:"type"`
	Status    Status          `json:"status"`
	Payload   json.RawMessage `json:"payload"`
	Result    json.RawMessage `json:"result"`
	UniqueKey string          `json:"unique_key"`
	Priority  int             `json:"priority"`
	// Label says in a few words what the job is, such as its PHP class.
	Label string `json:"label,omitempty"`
	// OrderKey is shared by jobs that run one at a time, in the order in which they were added.
	OrderKey string `json:"order_key,omitempty"`
	// WaitsFor is the first job with this one's order key, while this one is pending behind it.
	WaitsFor int64 `json:"waits_for,omitempty"`
	// Attempts counts those that have started.
	Attempts    int    `json:"attempts"`
	MaxAttempts int    `json:"max_attempts"`
	LastError   string `json:"last_error"`
	Code        string `json:"code"`
	// Cause is shared by failed jobs whose errors differ only in ids, numbers and names.
	Cause     string    `json:"cause,omitempty"`
	CreatedAt time.Time `json:"created_at"`
	// ScheduledAt is when the latest attempt was due, or the next one is.
	ScheduledAt time.Time  `json:"scheduled_at"`
	StartedAt   *time.Time `json:"started_at"`
	EndedAt     *time.Time `json:"ended_at"`
	// LaterSince is set while a job that has not ended keeps answering that it is not ready.
	LaterSince *time.Time `json:"later_since,omitempty"`
	// Node is the one that is processing the job, or that made the attempt which ended it.
	Node string `json:"node,omitempty"`
	// MergedInto is the pending twin that took the place of this job's retry.
	MergedInto int64 `json:"merged_into,omitempty"`
	// Cancelling is true while a processing job is being stopped.
	Cancelling bool `json:"cancelling,omitempty"`

	typeID   int64
	position Position
}

// Attempt is one try at a job.
type Attempt struct {
	Number    int           `json:"number"`
	Node      string        `json:"node"`
	DueAt     time.Time     `json:"due_at"`
	StartedAt time.Time     `json:"started_at"`
	EndedAt   time.Time     `json:"ended_at"`
	Status    action.Status `json:"status"`
	Code      string        `json:"code"`
	Message   string        `json:"message"`
	Output    string        `json:"output"`
}
