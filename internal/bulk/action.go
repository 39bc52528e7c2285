package bulk

import (
	"encoding/json"
	"fmt"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/changehook"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/job"
)

// How many records and merges an action's report and audit details name. The audit log lists all records apart.
const (
	recordsNamed = 50
	mergesNamed  = 10
)

// Verb is what an action does. It is also the action's name in the audit log.
type Verb string

// The verbs.
const (
	RetryJobs    Verb = "job.retry"
	CancelJobs   Verb = "job.cancel"
	RetryItems   Verb = "parked.retry"
	DismissItems Verb = "parked.dismiss"
	ClearItems   Verb = "parked.clear"
)

// OnItems is false for a verb that applies to jobs.
func (v Verb) OnItems() bool { return v != RetryJobs && v != CancelJobs }

// Request is a verb and the records that it is for. OnJobs and OnItems make one.
type Request struct {
	Verb Verb `json:"verb"`
	// All is set if the records are picked by Filter, and not one by one.
	All bool `json:"all"`
	// Filter is checked again when a record is changed.
	Filter audit.RecordFilter `json:"filter"`

	// One of these finds the records. Neither is stored.
	jobs  job.Filter
	items failure.Filter
	// ShownUncancelled has the ticked jobs that were not cancelled when they were shown. A retry does not undo their cancel.
	ShownUncancelled []int64 `json:"-"`
}

// spares reports whether cancelled jobs and dismissed items stay out. A retry
// takes back a person's decision only if it names those records, or their status.
func (r Request) spares() bool {
	return (r.Verb == RetryJobs || r.Verb == RetryItems) && r.All && r.Filter.Status == ""
}

// State is how far an action is.
type State string

// The states.
const (
	Counting State = "counting"
	Counted  State = "counted"
	Running  State = "running"
	Ended    State = "ended"
)

// Action is a stored request and its progress.
type Action struct {
	ID    int64
	State State
	// Who started it, or until then who had it counted.
	Who string
	Request
	Progress

	nodeID, entryID int64
}

// Progress is what an action has done.
type Progress struct {
	// Total is how many records were counted, and Met how many of those have had their turn.
	Total int `json:"total"`
	Met   int `json:"met"`
	// Unfit is how many records were named, but not counted: they were gone, or the verb did not apply.
	Unfit int `json:"unfit,omitempty"`
	// Spared is how many cancelled jobs or dismissed items a retry left out of its count.
	Spared int `json:"spared,omitempty"`
	// Changed leaves out the jobs that were Merged into a pending twin.
	Changed int            `json:"changed"`
	Merged  int            `json:"merged,omitempty"`
	First   []audit.Record `json:"first,omitempty"`
	Merges  []audit.Merge  `json:"merges,omitempty"`
	// Paused and Unserved count the changed jobs whose type is paused, or is worked by no node.
	Paused   int `json:"paused,omitempty"`
	Unserved int `json:"unserved,omitempty"`
	// Runs is how many runs were asked for, to retry parked items.
	Runs int `json:"runs,omitempty"`
	// Stopped says that an error ended the action.
	Stopped bool `json:"stopped,omitempty"`
}

// LeftAlone is how many records an ended action did not change.
func (p Progress) LeftAlone() int { return p.Unfit + p.Met - p.Changed - p.Merged }

// add counts changes, and returns their records.
func (p *Progress) add(changes []changehook.Change) []audit.Record {
	records := make([]audit.Record, len(changes))
	for i, c := range changes {
		records[i] = audit.Record{ID: c.ID, Queue: c.Queue, ItemID: c.ItemID}
		if len(p.First) < recordsNamed {
			p.First = append(p.First, records[i])
		}
		if c.Paused {
			p.Paused++
		} else if c.Unserved {
			p.Unserved++
		}
		if c.MergedInto == 0 {
			p.Changed++
			continue
		}
		p.Merged++
		if len(p.Merges) < mergesNamed {
			p.Merges = append(p.Merges, audit.Merge{ID: c.ID, Into: c.MergedInto})
		}
	}
	return records
}

// Records is what the audit log says of the action.
func (a Action) Records() *audit.Records {
	return &audit.Records{
		Items:      a.Verb.OnItems(),
		All:        a.All,
		Filter:     a.Filter,
		Count:      a.Changed,
		First:      a.First,
		Merged:     a.Merged,
		Merges:     a.Merges,
		Unfinished: a.State != Ended,
		Stopped:    a.Stopped,
	}
}

func actionOf(row db.BelfryBulkAction) (Action, error) {
	a := Action{ID: row.ID, State: State(row.State), Who: row.Who, nodeID: row.NodeID, entryID: row.EntryID}
	if err := json.Unmarshal(row.Request, &a.Request); err != nil {
		return a, fmt.Errorf("read the request of bulk action %d: %w", row.ID, err)
	}
	if err := json.Unmarshal(row.Progress, &a.Progress); err != nil {
		return a, fmt.Errorf("read the progress of bulk action %d: %w", row.ID, err)
	}
	return a, nil
}
