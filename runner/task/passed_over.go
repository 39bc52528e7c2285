package task

import (
	"context"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/internal/passedover"
)

// passOver returns the step that lists a dated task's days as left, under this name.
func (p plan) passOver(name string) node.Step {
	return func(ctx context.Context, tx *db.Tx, _ int64) error {
		if !p.task.IsDated() || p.retriesItems() {
			return nil
		}
		days := passedover.Days{Task: name, Params: p.req.Params, Dates: p.days, OneAttempt: p.task.OncePerDate == OnceAny}
		return passedover.Record(ctx, tx, days)
	}
}

// notePaused records a trigger that met a pause.
func (p plan) notePaused(ctx context.Context, tx *db.Tx, runID int64) error {
	if err := p.noteTrigger(ctx, tx, runID); err != nil {
		return err
	}
	return p.passOver(p.task.Name)(ctx, tx, runID)
}
