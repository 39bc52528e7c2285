package audit

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/belfry-cron/belfry/internal/redact"
	"github.com/belfry-cron/belfry/runner/task"
)

// Details is what an entry says beyond its target. Each action sets the few fields that it has.
type Details struct {
	Run     *Run     `json:"run,omitempty"`
	Records *Records `json:"records,omitempty"`
	Token   *Token   `json:"token,omitempty"`
	// Role is a user's role, and FormerRole the one that it replaced.
	Role       string `json:"role,omitempty"`
	FormerRole string `json:"former_role,omitempty"`
	// Address is where a user signed in from.
	Address      string `json:"address,omitempty"`
	ScheduleKind string `json:"schedule_kind,omitempty"`
	// SingleSignOn says that a sign-in went through the provider.
	SingleSignOn bool `json:"single_sign_on,omitempty"`
	// JobID is the job that the change made.
	JobID int64 `json:"job_id,omitempty"`
	// AllRead says that the target is the newest of all the notifications that were marked as read.
	AllRead bool `json:"all_read,omitempty"`
	// For is how long a hold or a pause was asked for, and Reason why.
	For    time.Duration `json:"for,omitempty"`
	Reason string        `json:"reason,omitempty"`
}

// Run is what a run or a backfill was asked for with.
type Run struct {
	Force    bool              `json:"force,omitempty"`
	Date     string            `json:"date,omitempty"`
	Through  string            `json:"through,omitempty"`
	Params   map[string]string `json:"params,omitempty"`
	DaysLeft int               `json:"days_left,omitempty"`
}

// RunDetails is for a task.run entry.
func RunDetails(r task.Request) Details {
	return Details{Run: &Run{Force: r.Force, Date: r.Date, Through: r.Through, Params: r.Params}}
}

// BackfillDetails is for a backfill.resume or backfill.discard entry.
func BackfillDetails(b task.BackfillState) Details {
	return Details{Run: &Run{Force: b.Forced, Date: b.From, Through: b.Through, DaysLeft: len(b.Left)}}
}

// String words the details for a person. Nothing reads these words back.
func (d Details) String() string {
	switch {
	case d.Run != nil:
		return d.Run.words()
	case d.Records != nil:
		return d.Records.words()
	case d.Token != nil:
		return d.Token.words()
	case d.FormerRole != "":
		return "from " + d.FormerRole + " to " + d.Role
	case d.Role != "":
		return d.Role
	case d.SingleSignOn:
		return "from " + d.Address + " by single sign-on"
	case d.Address != "":
		return "from " + d.Address
	case d.For != 0:
		return strings.TrimSuffix("for "+d.For.String()+": "+d.Reason, ": ")
	case d.JobID != 0:
		return fmt.Sprint("job ", d.JobID)
	}
	return d.ScheduleKind
}

func (r Run) words() string {
	var words []string
	if r.Force {
		words = append(words, "force")
	}
	if r.Date != "" {
		words = append(words, "date="+r.Date)
	}
	if r.Through != "" {
		words = append(words, "through="+r.Through)
	}
	if r.DaysLeft > 0 {
		words = append(words, fmt.Sprint("left=", r.DaysLeft))
	}
	for _, name := range slices.Sorted(maps.Keys(r.Params)) {
		words = append(words, fmt.Sprintf("%s=%q", name, r.Params[name]))
	}
	return strings.Join(words, " ")
}

// scrubbed is a copy without secrets in the fields that hold free text.
func (d Details) scrubbed(secrets *redact.Secrets) Details {
	if d.Run != nil {
		run := *d.Run
		run.Params = map[string]string{}
		for name, value := range d.Run.Params {
			run.Params[name] = fit(secrets.Scrub(value), maxDetail)
		}
		d.Run = &run
	}
	if d.Records != nil {
		records := *d.Records
		records.Filter.Search = fit(secrets.Scrub(records.Filter.Search), maxDetail)
		records.Filter.CauseText = secrets.Scrub(records.Filter.CauseText)
		d.Records = &records
	}
	return d
}
