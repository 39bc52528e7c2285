// Package catalog stores what the serving and ticking nodes define, so that every
// node can show, watch and trigger the tasks of all of them, a stopped one's too.
package catalog

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/belfry-cron/belfry/db"
)

// Task is a task's stored settings. They hold no secret, and nothing that could run it.
type Task struct {
	Name        string           `json:"-"`
	Origin      string           `json:"-"`
	Description string           `json:"description,omitempty"`
	Action      string           `json:"action,omitempty"`
	RunsOn      string           `json:"runs_on,omitempty"`
	Service     string           `json:"service,omitempty"`
	Params      map[string]Param `json:"params,omitempty"`
	Timeout     time.Duration    `json:"timeout"`
	Zone        string           `json:"zone"`
	Lock        string           `json:"lock,omitempty"`
	Guard       time.Duration    `json:"guard,omitempty"`
	OncePerDate string           `json:"once_per_date,omitempty"`
	Dates       string           `json:"dates,omitempty"`
	AlertAfter  int              `json:"alert_after,omitempty"`
	MaxBatches  int              `json:"max_batches,omitempty"`
	TimeBudget  time.Duration    `json:"time_budget,omitempty"`
	After       []string         `json:"after,omitempty"`
	Items       *Items           `json:"items,omitempty"`
	Schedule    *Schedule        `json:"schedule,omitempty"`
}

// Param is a declared param.
type Param struct {
	Default string `json:"default,omitempty"`
	Pattern string `json:"pattern,omitempty"`
}

// Items is how a task works through rows.
type Items struct {
	Batch          int             `json:"batch"`
	Concurrency    int             `json:"concurrency"`
	Timeout        time.Duration   `json:"timeout"`
	Backoff        []time.Duration `json:"backoff"`
	ExhaustedAfter int             `json:"exhausted_after"`
	Link           string          `json:"link,omitempty"`
}

// Schedule is what belfry_schedules does not say of a task's schedule or expectation.
type Schedule struct {
	Expect  bool            `json:"expect,omitempty"`
	Grace   time.Duration   `json:"grace"`
	CatchUp string          `json:"catch_up,omitempty"`
	Retries []time.Duration `json:"retries,omitempty"`
}

// Names returns the name of every stored task.
func Names(ctx context.Context, q *db.Queries) ([]string, error) {
	rows, err := q.ListTaskOrigins(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the stored tasks: %w", err)
	}
	names := make([]string, len(rows))
	for i, row := range rows {
		names[i] = row.Task
	}
	return names, nil
}

// Read returns those of the named tasks that are stored. With no names it asks nothing.
func Read(ctx context.Context, q *db.Queries, names ...string) (map[string]Task, error) {
	if len(names) == 0 {
		return nil, nil
	}
	rows, err := q.ListTaskSettings(ctx, names)
	if err != nil {
		return nil, fmt.Errorf("read the stored tasks: %w", err)
	}
	tasks := make(map[string]Task, len(rows))
	for _, row := range rows {
		t := Task{Name: row.Task, Origin: row.Origin}
		if err := json.Unmarshal([]byte(row.Settings), &t); err != nil {
			return nil, fmt.Errorf("read the stored settings of %s: %w", row.Task, err)
		}
		tasks[t.Name] = t
	}
	return tasks, nil
}

func (t Task) encode() string {
	// Its fields always encode.
	text, _ := json.Marshal(t)
	return string(text)
}
