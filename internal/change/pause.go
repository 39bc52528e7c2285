package change

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/pause"
	"github.com/belfry-cron/belfry/internal/problem"
	"github.com/belfry-cron/belfry/runner/job"
)

// SetTaskPaused pauses a task until it is resumed, or resumes it.
func (m *Maker) SetTaskPaused(ctx context.Context, by auth.Principal, name string, paused bool) error {
	if err := m.runner.Tasks.SetPaused(ctx, name, paused); err != nil {
		return err
	}
	action := "task.resume"
	if paused {
		action = "task.pause"
	}
	m.audit.Note(ctx, audit.Change{Who: by.Name, Action: action, Target: strings.ToLower(name)})
	return nil
}

// PauseFor pauses a task, a job type or a service for a while.
func (m *Maker) PauseFor(ctx context.Context, by auth.Principal, kind pause.Kind, name string, while time.Duration) error {
	var err error
	var action string
	switch kind {
	case pause.Task:
		action = "task.pause"
		err = m.runner.Tasks.PauseFor(ctx, name, while)
	case pause.Job:
		action = "job_type.pause"
		err = m.runner.Jobs.PauseFor(ctx, name, while)
	case pause.Service:
		action = "service.pause"
		err = m.runner.Services.PauseFor(ctx, name, while)
	}
	if err != nil {
		return err
	}
	m.audit.Note(ctx, audit.Change{Who: by.Name, Action: action, Target: name, Details: audit.Details{For: while}})
	return nil
}

// SetTypePaused pauses or resumes a job type.
func (m *Maker) SetTypePaused(ctx context.Context, by auth.Principal, name string, paused bool) error {
	err := m.runner.Jobs.SetPaused(ctx, name, paused)
	if errors.Is(err, job.ErrUnknownType) {
		return problem.NotFound(err.Error())
	}
	if err != nil {
		return err
	}
	action := "job_type.resume"
	if paused {
		action = "job_type.pause"
	}
	m.audit.Note(ctx, audit.Change{Who: by.Name, Action: action, Target: name})
	return nil
}
