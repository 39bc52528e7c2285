package task

import (
	"context"

	"github.com/belfry-cron/belfry/db"
)

// noteHeld is what the hold's gate records with its skip. A retry of parked items is left for any node to take up.
func (next nextRun) noteHeld(ctx context.Context, tx *db.Tx, runID int64) error {
	if next.retriesItems() {
		return tx.ReleaseWaitingRetry(ctx, next.retry.id)
	}
	return next.noteTrigger(ctx, tx, runID)
}
