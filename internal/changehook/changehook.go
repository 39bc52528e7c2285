// Package changehook lets the caller of an action on jobs or parked items write in
// that action's transactions. The hook travels in the context, which keeps it out of the Go API.
package changehook

import (
	"context"

	"github.com/belfry-cron/belfry/db"
)

// Change is a job or a parked item that a transaction has changed.
type Change struct {
	ID int64
	// Queue and ItemID are set for a parked item.
	Queue, ItemID string
	// MergedInto is the pending twin that took a retried job's place.
	MergedInto int64
	// Paused and Unserved say that the job's type is paused, or that no node works it.
	Paused, Unserved bool
}

// Hook runs before a transaction commits. Its error undoes the changes.
type Hook func(ctx context.Context, tx *db.Tx, changes []Change) error

type hookKey struct{}

// With returns a context under which Record calls hook.
func With(ctx context.Context, hook Hook) context.Context {
	return context.WithValue(ctx, hookKey{}, hook)
}

// Record passes a transaction's changes to the context's hook, if there is one.
func Record(ctx context.Context, tx *db.Tx, changes []Change) error {
	hook, ok := ctx.Value(hookKey{}).(Hook)
	if !ok || len(changes) == 0 {
		return nil
	}
	return hook(ctx, tx, changes)
}
