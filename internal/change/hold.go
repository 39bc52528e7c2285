package change

import (
	"cmp"
	"context"

	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/auth"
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
