package main

import (
	"context"
	"fmt"
	"time"

	"github.com/belfry-cron/belfry/internal/catalog"
	"github.com/belfry-cron/belfry/internal/listing"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/runner/failure"
	"github.com/belfry-cron/belfry/runner/hold"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/pool"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/service"
	"github.com/belfry-cron/belfry/runner/task"
)

// statusJSON is what `belfry status --json` prints. No list is null.
type statusJSON struct {
	Environment  string           `json:"environment"`
	Held         bool             `json:"held"`
	Hold         *hold.Hold       `json:"hold"`
	HeldTriggers map[string]int   `json:"held_triggers"`
	Troubles     []string         `json:"troubles"`
	Running      []task.Run       `json:"running"`
	Tasks        []taskStatus     `json:"tasks"`
	JobTypes     []job.Stats      `json:"job_types"`
	Services     []service.Status `json:"services"`
	Pools        []pool.Report    `json:"pools"`
	Nodes        []nodeStatus     `json:"nodes"`

	waiting waitingTriggers
}

type taskStatus struct {
	Name        string     `json:"name"`
	Paused      bool       `json:"paused"`
	PausedUntil *time.Time `json:"paused_until"`
	Failures    int        `json:"failures"`
	Missed      bool       `json:"missed"`
	// Parked leaves out the items that are dismissed.
	Parked   int        `json:"parked"`
	LastOKAt *time.Time `json:"last_ok_at"`
	LastRun  *task.Run  `json:"last_run"`
	NextAt   *time.Time `json:"next_at"`
}

type nodeStatus struct {
	Name    string    `json:"name"`
	Role    string    `json:"role"`
	Version string    `json:"version"`
	SeenAt  time.Time `json:"seen_at"`
	Silent  bool      `json:"silent"`
}

func (o operator) readStatus(ctx context.Context) (status statusJSON, err error) {
	status.Environment = o.config.Environment
	if status.Hold, err = o.Hold.Current(ctx); err != nil {
		return status, err
	}
	status.Held = status.Hold != nil
	if status.waiting, err = o.readWaiting(ctx); err != nil {
		return status, err
	}
	status.HeldTriggers = status.waiting.byTask
	if status.Running, err = o.listRuns(ctx, task.Filter{Status: task.Running}); err != nil {
		return status, err
	}
	if status.Tasks, err = o.readTasks(ctx); err != nil {
		return status, err
	}
	if status.JobTypes, err = o.Jobs.Stats(ctx); err != nil {
		return status, err
	}
	if status.Services, err = o.Services.Statuses(ctx); err != nil {
		return status, err
	}
	if status.Pools, err = o.readPools(ctx); err != nil {
		return status, err
	}
	if status.Nodes, err = o.readNodes(ctx); err != nil {
		return status, err
	}
	backfills, err := o.Tasks.Backfills(ctx)
	status.Troubles = troublesOf(status, backfills, o.now())
	return status, err
}

func (o operator) readTasks(ctx context.Context) ([]taskStatus, error) {
	states, err := o.Tasks.States(ctx)
	if err != nil {
		return nil, err
	}
	nextTimes, err := o.readNextTimes(ctx)
	if err != nil {
		return nil, err
	}
	groups, err := o.Failures.Groups(ctx)
	if err != nil {
		return nil, err
	}
	parked := map[string]int{}
	for _, g := range groups {
		if g.State != failure.Dismissed {
			parked[g.Queue] += g.Count
		}
	}
	tasks := make([]taskStatus, len(states))
	for i, state := range states {
		name := state.Task.Name
		tasks[i] = taskStatus{
			Name: name, Paused: state.Paused, PausedUntil: state.PausedUntil, Failures: state.Failures, Missed: state.Missed,
			Parked: parked[name], LastOKAt: state.LastOK, NextAt: nextTimes[name],
		}
		if len(state.Recent) > 0 {
			tasks[i].LastRun = new(listing.New(o.Runner).MaskParams(state.Recent[0]))
		}
	}
	return tasks, nil
}

// readNextTimes goes by what a serving node has stored, since defining a schedule here would start its interval.
func (o operator) readNextTimes(ctx context.Context) (map[string]*time.Time, error) {
	rows, err := node.Of(o.Runner).DB.ListSchedules(ctx)
	if err != nil {
		return nil, fmt.Errorf("list schedules: %w", err)
	}
	byTask := map[string]*time.Time{}
	for _, row := range rows {
		if schedule.Kind(row.Kind) != schedule.Task {
			continue
		}
		scheduled, err := o.hasSchedule(ctx, row.Name)
		if err != nil {
			return nil, err
		}
		if scheduled {
			byTask[row.Name] = row.NextAt
		}
	}
	return byTask, nil
}

// hasSchedule goes by the stored settings of a task that this file lacks.
func (o operator) hasSchedule(ctx context.Context, name string) (bool, error) {
	if _, local := o.Tasks.Get(name); local {
		defined := o.config.ScheduleOf(name)
		return defined != nil && !defined.Expect, nil
	}
	stored, err := catalog.Read(ctx, node.Of(o.Runner).DB.Queries, name)
	defined := stored[name].Schedule
	return defined != nil && !defined.Expect, err
}

// readPools leaves out this command's own pools, which never start a worker, unless they stand for an outage.
func (o operator) readPools(ctx context.Context) ([]pool.Report, error) {
	reports, err := o.Pools(ctx)
	others := []pool.Report{}
	for _, report := range reports {
		if report.NodeID != node.Of(o.Runner).Membership().ID || report.Down != "" {
			others = append(others, report)
		}
	}
	return others, err
}

func (o operator) readNodes(ctx context.Context) ([]nodeStatus, error) {
	members, err := node.Of(o.Runner).Members(ctx)
	nodes := []nodeStatus{}
	for _, m := range members {
		if !m.Self {
			nodes = append(nodes, nodeStatus{Name: m.Name, Role: m.Role, Version: m.Version, SeenAt: m.SeenAt, Silent: m.Silent})
		}
	}
	return nodes, err
}
