package task

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/runner/lock"
)

// fenceGate makes a run's id its fence. It undoes a start whose lock is another's once the
// run has its id, so each later holder of the lock gets a higher one.
func fenceGate(_ context.Context, next nextRun) (verdict, error) {
	if !next.lock.HasRow() {
		return verdict{}, nil
	}
	return verdict{record: func(ctx context.Context, tx *db.Tx, _ int64) error {
		row, err := tx.GetLock(ctx, strings.ToLower(next.task.LockName()))
		if errors.Is(err, sql.ErrNoRows) || err == nil && row.Token != next.lock.Token() {
			return lock.ErrLost
		}
		return err
	}}, nil
}
