package web

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/task"
	"github.com/belfry-cron/belfry/views"
)

// listSchedules marks as paused the schedules of those of tasks and types that are.
func (s *server) listSchedules(ctx context.Context, tasks []task.State, types []job.Stats) ([]views.Schedule, error) {
	states, err := s.runner.Schedules.List(ctx)
	schedules := make([]views.Schedule, len(states))
	for i, state := range states {
		paused := statsOf(types, state.Name).Paused
		if state.Kind == schedule.Task {
			paused = slices.ContainsFunc(tasks, func(t task.State) bool { return t.Paused && t.Task.Name == state.Name })
		}
		schedules[i] = views.Schedule{State: state, Paused: paused}
	}
	return schedules, err
}

func (s *server) schedulesPage(c echo.Context) error {
	ctx := c.Request().Context()
	tasks, err := s.runner.Tasks.States(ctx)
	if err != nil {
		return err
	}
	types, err := s.runner.Jobs.Stats(ctx)
	if err != nil {
		return err
	}
	schedules, err := s.listSchedules(ctx, tasks, types)
	if err != nil {
		return err
	}
	return show(s, c, views.SectionSchedules, views.Schedules, views.SchedulesPage{Schedules: schedules})
}

// switchSchedule enables or disables the schedule in the path, for a user or the API.
func (s *server) switchSchedule(c echo.Context, enabled bool) error {
	kind, name := c.Param("kind"), c.Param("name")
	if err := s.runner.Schedules.SetEnabled(c.Request().Context(), schedule.Kind(kind), name, enabled); err != nil {
		return err
	}
	action := "schedule.disable"
	if enabled {
		action = "schedule.enable"
	}
	s.record(c, action, name, kind)
	return nil
}

func (s *server) enableSchedule(c echo.Context) error {
	if err := s.switchSchedule(c, true); err != nil {
		return err
	}
	return s.report(c, back(c, views.PathSchedules), goodNews("The schedule of %s is enabled.", c.Param("name")))
}

func (s *server) disableSchedule(c echo.Context) error {
	if err := s.switchSchedule(c, false); err != nil {
		return err
	}
	return s.report(c, back(c, views.PathSchedules), goodNews("The schedule of %s is disabled. Run now still works.", c.Param("name")))
}

// runSchedule is Run now for a job type. A task's is runNow.
func (s *server) runSchedule(c echo.Context) error {
	if schedule.Kind(c.Param("kind")) != schedule.Job {
		return errNotFound
	}
	name := c.Param("name")
	id, err := s.runner.Schedules.EnqueueNow(c.Request().Context(), name)
	if err != nil {
		return err
	}
	s.record(c, "schedule.run", name, fmt.Sprint("job ", id))
	flash := goodNews("A job of %s is queued.", name)
	flash.Link, flash.LinkText = views.JobPath(id), fmt.Sprintf("See job #%d", id)
	return s.report(c, back(c, views.PathSchedules), flash)
}

// scheduleJSON leaves the payload out: it may hold secrets.
type scheduleJSON struct {
	Kind         schedule.Kind `json:"kind"`
	Name         string        `json:"name"`
	Schedule     string        `json:"schedule"`
	Words        string        `json:"words"`
	Timezone     string        `json:"timezone"`
	Enabled      bool          `json:"enabled"`
	LastAt       *time.Time    `json:"last_at"`
	NextAt       *time.Time    `json:"next_at"`
	RetryAt      *time.Time    `json:"retry_at"`
	Missed       int           `json:"missed"`
	Expect       bool          `json:"expect"`
	OverdueSince *time.Time    `json:"overdue_since"`
	LastRunID    int64         `json:"last_run_id,omitempty"`
	LastJobID    int64         `json:"last_job_id,omitempty"`
}

func (s *server) apiSchedules(c echo.Context) error {
	schedules, err := s.runner.Schedules.List(c.Request().Context())
	if err != nil {
		return err
	}
	items := make([]scheduleJSON, len(schedules))
	for i, each := range schedules {
		items[i] = scheduleJSON{
			Kind: each.Kind, Name: each.Name, Schedule: each.Spec.String(), Words: each.Spec.Words(), Timezone: each.Location.String(),
			Enabled: each.Enabled, LastAt: each.LastAt, NextAt: each.NextAt, RetryAt: each.RetryAt, Missed: each.Missed,
			Expect: each.Expect, OverdueSince: each.OverdueSince, LastRunID: each.LastRunID, LastJobID: each.LastJobID,
		}
	}
	return answerByName(c, items, func(item scheduleJSON) string { return string(item.Kind) + "/" + item.Name })
}
