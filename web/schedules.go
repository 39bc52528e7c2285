package web

import (
	"context"
	"fmt"
	"slices"

	"github.com/labstack/echo/v4"

	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/problem"
	"github.com/belfry-cron/belfry/internal/route"
	"github.com/belfry-cron/belfry/runner/job"
	"github.com/belfry-cron/belfry/runner/schedule"
	"github.com/belfry-cron/belfry/runner/task"
	"github.com/belfry-cron/belfry/views"
)

// listSchedules returns every schedule. It marks one as paused if tasks or types says that its task or job type is.
func (s *server) listSchedules(ctx context.Context, tasks []task.State, types []job.Stats) ([]views.Schedule, error) {
	states, err := s.runner.Schedules.List(ctx)
	if err != nil {
		return nil, err
	}
	schedules := make([]views.Schedule, len(states))
	for i, state := range states {
		paused := statsOf(types, state.Name).Paused
		if state.Kind == schedule.Task {
			paused = slices.ContainsFunc(tasks, func(t task.State) bool { return t.Paused && t.Task.Name == state.Name })
		}
		schedules[i] = views.Schedule{State: state, Paused: paused}
	}
	return schedules, s.noteClosedServices(ctx, schedules)
}

func (s *server) schedulesPage(c echo.Context) error {
	ctx := c.Request().Context()
	tasks, err := s.lists.TaskStates(ctx)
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

func (s *server) enableSchedule(c echo.Context) error {
	kind := schedule.Kind(c.Param("kind"))
	if err := s.changes.SetScheduleEnabled(c.Request().Context(), route.Caller(c), kind, c.Param("name"), true); err != nil {
		return err
	}
	return s.report(c, back(c, views.PathSchedules), goodNews("The schedule of %s is enabled.", c.Param("name")))
}

func (s *server) disableSchedule(c echo.Context) error {
	kind := schedule.Kind(c.Param("kind"))
	if err := s.changes.SetScheduleEnabled(c.Request().Context(), route.Caller(c), kind, c.Param("name"), false); err != nil {
		return err
	}
	return s.report(c, back(c, views.PathSchedules),
		goodNews("The schedule of %s is disabled. Run now still works.", c.Param("name")))
}

// runSchedule is Run now for a job type. A task's is runNow.
func (s *server) runSchedule(c echo.Context) error {
	if schedule.Kind(c.Param("kind")) != schedule.Job {
		return problem.ErrNotFound
	}
	name := c.Param("name")
	ctx := c.Request().Context()
	types, err := s.runner.Jobs.Stats(ctx)
	if err != nil {
		return err
	}
	id, added, err := s.runner.Schedules.TryEnqueueNow(ctx, name)
	if err != nil {
		return err
	}
	flash := views.Flash{Tone: views.Warning, Text: "No job was added: the previous job of " + name + " has not ended."}
	if added {
		s.note(c, "schedule.run", name, audit.Details{JobID: id})
		flash = goodNews("A job of %s is queued.", name)
	}
	if statsOf(types, name).Paused {
		warn(&flash, "It waits until the type is resumed.")
	}
	flash.Link = views.JobPath(id)
	flash.LinkText = fmt.Sprintf("See job #%d", id)
	return s.report(c, back(c, views.PathSchedules), flash)
}
