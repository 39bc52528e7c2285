package change

import (
	"context"
	"strings"

	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/auth"
)

// ForgetTask retires a task that no serving node has.
func (m *Maker) ForgetTask(ctx context.Context, by auth.Principal, name string) error {
	if err := m.runner.Tasks.Forget(ctx, name); err != nil {
		return err
	}
	m.audit.Note(ctx, audit.Change{Who: by.Name, Action: "task.forget", Target: strings.ToLower(name)})
	return nil
}
