package reload

import (
	"context"
	"fmt"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/internal/redact"
)

// Listener answers the requests for one serving node. One goroutine uses it.
type Listener struct {
	Node *node.Node
	// LoadedAt is a time on this host from before the node first read its file.
	LoadedAt time.Time
	// Reload applies the file, and says what it has loaded.
	Reload func(context.Context) (string, error)

	hasLooked bool
	answer    db.SaveReloadParams
	unsaved   bool
}

// Look answers a new request, if there is one. An answer that cannot be stored is kept for the next look.
func (l *Listener) Look(ctx context.Context) error {
	row, err := l.Node.DB.GetControl(ctx)
	if err != nil {
		return fmt.Errorf("look for a request to reload: %w", err)
	}
	if row.Reloads != l.answer.Number {
		l.answer = l.answerTo(ctx, row)
		l.unsaved = true
	}
	l.hasLooked = true
	if !l.unsaved {
		return nil
	}
	l.answer.NodeID = l.Node.Membership().ID
	if err := l.Node.DB.SaveReload(ctx, l.answer); err != nil {
		return fmt.Errorf("answer the request to reload: %w", err)
	}
	l.unsaved = false
	return nil
}

func (l *Listener) answerTo(ctx context.Context, row db.BelfryControl) db.SaveReloadParams {
	loadedAt := l.Node.DB.Now().Add(-time.Since(l.LoadedAt))
	if row.ReloadAt == nil || !l.hasLooked && row.ReloadAt.Before(loadedAt) {
		return db.SaveReloadParams{Number: row.Reloads, Message: "it has just started"}
	}
	message, err := l.Reload(ctx)
	if err != nil {
		message = err.Error()
	}
	message = l.Node.Secrets.Scrub(redact.Text([]byte(message)))
	return db.SaveReloadParams{Number: row.Reloads, Refused: err != nil, Message: message}
}
