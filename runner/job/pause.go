package job

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/pause"
)

// SetPaused stops every node from starting jobs of a type, or lets them again.
func (q *Queue) SetPaused(ctx context.Context, name string, paused bool) error {
	defer q.wakeUp()
	return q.node.Pauses.Set(ctx, pause.Job, strings.ToLower(name), paused)
}

// PauseFor pauses a type, and lets Runner.Serve or Runner.Tick resume it after a while.
func (q *Queue) PauseFor(ctx context.Context, name string, while time.Duration) error {
	return q.node.Pauses.SetFor(ctx, pause.Job, strings.ToLower(name), while)
}

func setPaused(ctx context.Context, tx *db.Tx, name string, paused bool) error {
	if !paused {
		resumed := db.NoteJobTypeResumedParams{Name: name, ResumedAt: tx.Now.UnixMicro()}
		if err := tx.NoteJobTypeResumed(ctx, resumed); err != nil {
			return fmt.Errorf("resume %s: %w", name, err)
		}
	}
	found, err := tx.SetJobTypePaused(ctx, db.SetJobTypePausedParams{Name: name, Paused: paused})
	if err != nil {
		return fmt.Errorf("pause or resume %s: %w", name, err)
	}
	if found == 0 {
		return fmt.Errorf("%w %.200q", ErrUnknownType, name)
	}
	return nil
}
