package change

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/auth"
	"github.com/belfry-cron/belfry/internal/pause"
	"github.com/belfry-cron/belfry/runner/hold"
)

// BeginHold puts all work on hold.
func (m *Maker) BeginHold(ctx context.Context, by auth.Principal, request hold.Request) (hold.Hold, error) {
	request.Who = by.Name
	h, err := m.runner.Hold.Begin(ctx, request)
	if err != nil {
		return h, err
	}
	details := audit.Details{For: cmp.Or(request.For, hold.DefaultLength), Reason: h.Reason}
	m.audit.Note(ctx, audit.Change{Who: by.Name, Action: "hold.begin", Details: details})
	return h, nil
}

// ReleaseHold ends the hold, and reports whether there was one.
func (m *Maker) ReleaseHold(ctx context.Context, by auth.Principal) (bool, error) {
	released, err := m.runner.Hold.Release(ctx)
	if released {
		m.audit.Note(ctx, audit.Change{Who: by.Name, Action: "hold.release"})
	}
	return released, err
}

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
