package change

import (
	"context"
	"strings"

	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/auth"
)

// SetServicePaused pauses or resumes a service, and returns its own name.
func (m *Maker) SetServicePaused(ctx context.Context, by auth.Principal, name string, paused bool) (string, error) {
	if err := m.runner.Services.SetPaused(ctx, name, paused); err != nil {
		return "", err
	}
	action := "service.resume"
	if paused {
		action = "service.pause"
	}
	name = strings.ToLower(name)
	m.audit.Note(ctx, audit.Change{Who: by.Name, Action: action, Target: name})
	return name, nil
}
