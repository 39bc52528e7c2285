package task

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"fmt"
	"math"
	"time"

	"github.com/belfry-cron/belfry/db"
)

// Status is how a run stands.
type Status string

// The statuses.
const (
	Running   Status = "running"
	OK        Status = "ok"
	Skipped   Status = "skipped"
	Failed    Status = "error"
	Cancelled Status = "cancelled"
)

// Run is one execution of a task, or several equal skips in a row.
type Run struct {
	// ID is 0 for a skip that could not be recorded.
	ID        int64             `json:"id"`
	Task      string            `json:"task"`
	Trigger   Trigger           `json:"trigger"`
	Who       string            `json:"who"`
	Node      string            `json:"node"`
	Date      string            `json:"date"`
	Params    map[string]string `json:"params"`
	Forced    bool              `json:"forced"`
	StartedAt time.Time         `json:"started_at"`
	EndedAt   *time.Time        `json:"ended_at"`
	Status    Status            `json:"status"`
	Reason    string            `json:"reason"`
	Message   string            `json:"message"`
	Code      string            `json:"code"`
	Result    json.RawMessage   `json:"result"`
	// Count is the number of skips in the streak, and 1 for any other run.
	Count       int `json:"count"`
	FailedItems int `json:"failed_items"`
	// TriedItems is counted a batch at a time. RetryItems is how many a retry set out with.
	TriedItems, RetryItems int `json:"-"`
	// Unfinished is true for a run of a dated task that ended ok with work left for its date.
	Unfinished bool `json:"unfinished"`
	// Warning tells of trouble beside the outcome, such as having run unlocked.
	Warning string `json:"warning"`
	// WaitedSince is since when the run had waited for its lock, or nil. WaitedFor is the run that held it last, or 0.
	WaitedSince *time.Time `json:"waited_since"`
	WaitedFor   int64      `json:"-"`
	// CPUSeconds is the user and system time of all its commands, and MaxRSSBytes the peak
	// memory of the largest of their processes. Each is nil where it was not measured.
	CPUSeconds  *float64 `json:"cpu_seconds"`
	MaxRSSBytes *int64   `json:"max_rss_bytes"`
	// RetryAt is when a failed run asked to be tried again. It holds if its schedule has a retry left.
	RetryAt *time.Time `json:"-"`
}

// Answer is the JSON that the trigger URL and `belfry run` give for the run.
func (r Run) Answer() json.RawMessage {
	fields := map[string]json.RawMessage{}
	set := func(name, value string) { fields[name], _ = json.Marshal(value) }
	status := r.Status
	switch {
	case status == Running:
		status = "started"
	case status == Skipped && r.Reason == RanRecently:
		status = OK
		set("skipped", r.Reason)
	case status == OK || status == Skipped:
		// A result that is no object adds no fields.
		if bytes.HasPrefix(r.Result, []byte("{")) {
			_ = json.Unmarshal(r.Result, &fields)
		}
		if status == Skipped {
			set("reason", r.Reason)
		}
	default:
		status = Failed
		set("code", r.Code)
		set("message", r.Message)
	}
	delete(fields, "status")
	if r.ID != 0 {
		fields["run_id"] = fmt.Append(nil, r.ID)
	}
	// The status leads, for whoever reads this in a log.
	answer := fmt.Appendf(nil, `{"status":%q`, status)
	rest, _ := json.Marshal(fields)
	if len(fields) > 0 {
		answer = append(answer, ',')
	}
	return append(answer, rest[1:]...)
}

// usageColumns is the run's CPUSeconds and MaxRSSBytes as they are stored.
func (r Run) usageColumns() (cpuMicros, maxRSS sql.NullInt64) {
	if r.CPUSeconds != nil {
		cpuMicros = sql.NullInt64{Int64: int64(math.Round(*r.CPUSeconds * 1e6)), Valid: true}
	}
	if r.MaxRSSBytes != nil {
		maxRSS = sql.NullInt64{Int64: *r.MaxRSSBytes, Valid: true}
	}
	return cpuMicros, maxRSS
}

func runOf(row db.BelfryRun) Run {
	run := Run{
		ID: row.ID, Task: row.Task, Trigger: Trigger(row.TriggerKind), Who: row.Who, Node: row.NodeName,
		Date: row.BusinessDate, Params: paramsOf(row.Params), Forced: row.Forced, StartedAt: row.StartedAt, EndedAt: row.EndedAt,
		Status: Status(row.Status), Reason: row.Reason, Message: row.Message, Code: row.Code,
		Count: int(row.Streak), FailedItems: int(row.FailedItems),
		TriedItems: int(row.TriedItems), RetryItems: int(row.RetryItems), Unfinished: row.Unfinished, Warning: row.Warning,
		RetryAt: row.RetryAt, WaitedSince: row.WaitedSince, WaitedFor: row.WaitedFor,
	}
	if row.CpuMicros.Valid {
		run.CPUSeconds = new((time.Duration(row.CpuMicros.Int64) * time.Microsecond).Seconds())
	}
	if row.MaxRssBytes.Valid {
		run.MaxRSSBytes = &row.MaxRssBytes.Int64
	}
	if len(row.Result) > 0 {
		run.Result = row.Result
	}
	return run
}
