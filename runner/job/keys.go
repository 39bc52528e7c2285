package job

import (
	"context"
	"database/sql"
	"errors"

	"github.com/belfry-cron/belfry/db"
)

// key tells which job with a unique key is pending, and which is processing. For an empty key none is.
func (t *typeTx) key(ctx context.Context, key []byte) (db.BelfryJobKey, error) {
	unused := db.BelfryJobKey{TypeID: t.row.ID, UniqueKey: key}
	if len(key) == 0 {
		return unused, nil
	}
	stored, err := t.GetJobKey(ctx, db.GetJobKeyParams{TypeID: t.row.ID, UniqueKey: key})
	if errors.Is(err, sql.ErrNoRows) {
		return unused, nil
	}
	return stored, err
}

func (t *typeTx) saveKey(ctx context.Context, key db.BelfryJobKey) error {
	switch {
	case len(key.UniqueKey) == 0:
		return nil
	case key.PendingID == 0 && key.ProcessingID == 0:
		return t.Deferred.DeleteJobKey(ctx, db.DeleteJobKeyParams{TypeID: key.TypeID, UniqueKey: key.UniqueKey})
	}
	return t.Deferred.SaveJobKey(ctx, db.SaveJobKeyParams(key))
}

// unblockSuccessor notes that a job is no longer processing, so that the pending job with its key may start.
func (t *typeTx) unblockSuccessor(ctx context.Context, job jobRow) error {
	key, err := t.key(ctx, job.UniqueKey)
	if err != nil {
		return err
	}
	key.ProcessingID = 0
	if err := t.saveKey(ctx, key); err != nil || key.PendingID == 0 {
		return err
	}
	successor, err := t.GetJobRow(ctx, key.PendingID)
	if err != nil {
		return err
	}
	if _, err := t.removePending(ctx, successor); err != nil {
		return err
	}
	_, err = t.requeue(ctx, successor)
	return err
}

// removePending takes a job out of the queue and frees its key, and reports whether it was pending.
func (t *typeTx) removePending(ctx context.Context, job jobRow) (bool, error) {
	if pending, err := t.deleteQueued(ctx, job); err != nil || !pending {
		return false, err
	}
	key, err := t.key(ctx, job.UniqueKey)
	if err != nil {
		return false, err
	}
	key.PendingID = 0
	return true, t.saveKey(ctx, key)
}
