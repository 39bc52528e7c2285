package trouble

import (
	"context"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/event"
)

// BeginBacklog rings for a backlog, unless the bell has already rung for it.
func BeginBacklog(ctx context.Context, tx *db.Tx, backlog event.QueueBacklog) error {
	state, err := Read(ctx, tx.Queries, event.Queue{Of: event.Jobs, Name: backlog.Type})
	if err != nil || state.BacklogSince != nil {
		return err
	}
	state.BacklogSince = new(tx.Now)
	if err := save(ctx, tx, state); err != nil {
		return err
	}
	return event.Write(ctx, tx, backlog)
}

// EndBacklog rings for the end of a job type's backlog, if it has one.
func EndBacklog(ctx context.Context, tx *db.Tx, typeName string) error {
	had, err := ForgetBacklog(ctx, tx, typeName)
	if err != nil || !had {
		return err
	}
	return event.Write(ctx, tx, event.QueueCaughtUp{Type: typeName})
}

// ForgetBacklog ends a job type's backlog in silence, and reports whether it had one.
func ForgetBacklog(ctx context.Context, tx *db.Tx, typeName string) (had bool, err error) {
	state, err := Read(ctx, tx.Queries, event.Queue{Of: event.Jobs, Name: typeName})
	if err != nil || state.BacklogSince == nil {
		return false, err
	}
	state.BacklogSince = nil
	return true, save(ctx, tx, state)
}
