// Package change makes the changes that both a page and the API offer. Each has
// one function, which also writes its entry in the audit log.
package change

import (
	"context"
	"strconv"

	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/problem"
	"github.com/belfry-cron/belfry/runner"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/task"
)

// Maker makes changes to one runner.
type Maker struct {
	runner *runner.Runner
	audit  *audit.Log
}

// New returns the Maker of r, which records in log.
func New(r *runner.Runner, log *audit.Log) *Maker {
	return &Maker{runner: r, audit: log}
}

var errForce = problem.Forbidden(
	"force overrides a hold on all work, so it takes a token that can operate and is not limited to some names")

var errBackfill = problem.Forbidden("a backfill runs even when its task is paused, so it takes a token that can operate")

// StartRun starts what a request asks for.
func (m *Maker) StartRun(ctx context.Context, by auth.Principal, request task.Request) (*task.Ticket, error) {
	if request.Force && (!by.May(auth.Operate) || by.Only.IsLimited()) {
		return nil, errForce
	}
	if request.Through != "" && !by.May(auth.Operate) {
		return nil, errBackfill
	}
	request.Who = by.Name
	ticket, err := m.runner.Tasks.Start(ctx, request)
	if err != nil {
		return nil, err
	}
	m.audit.Note(ctx, audit.Change{Who: by.Name, Action: "task.run", Target: request.Task, Details: audit.RunDetails(request)})
	return ticket, nil
}

// CancelRun asks a run to stop.
func (m *Maker) CancelRun(ctx context.Context, by auth.Principal, id int64) error {
	if err := m.runner.Tasks.Cancel(ctx, id, by.Name); err != nil {
		return err
	}
	m.audit.Note(ctx, audit.Change{Who: by.Name, Action: "run.cancel", Target: strconv.FormatInt(id, 10)})
	return nil
}

// SetScheduleEnabled switches a schedule on or off.
func (m *Maker) SetScheduleEnabled(ctx context.Context, by auth.Principal, kind schedule.Kind, name string, on bool) error {
	if err := m.runner.Schedules.SetEnabled(ctx, kind, name, on); err != nil {
		return err
	}
	action := "schedule.disable"
	if on {
		action = "schedule.enable"
	}
	details := audit.Details{ScheduleKind: string(kind)}
	m.audit.Note(ctx, audit.Change{Who: by.Name, Action: action, Target: name, Details: details})
	return nil
}
