package inuse

import (
	"log/slog"
	"sync/atomic"

	"github.com/belfry-cron/belfry/internal/redact"
)

// Host is what a node lends to an action that has something to log between calls.
type Host struct {
	Log     *slog.Logger
	Secrets *redact.Secrets
}

// HostHolder is embedded by such an action. It is filled when a node first uses the action.
type HostHolder struct{ host atomic.Pointer[Host] }

type hosted interface{ holder() *HostHolder }

func (h *HostHolder) holder() *HostHolder { return h }

// HostOf returns an action's Host. Without a node that is slog's default logger, and no secrets.
func HostOf(action hosted) Host {
	if host := action.holder().host.Load(); host != nil {
		return *host
	}
	return Host{Log: slog.Default()}
}
