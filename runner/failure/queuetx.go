package failure

import (
	"context"
	"math"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/trouble"
)

// queueTx is a transaction that has locked one queue. It is the only writer of
// records, and keeps the counts by cause in step with them.
type queueTx struct {
	*db.Tx
	queue  string
	deltas map[group]int64
	// openRetries saves looking a retry up again for each of its items.
	openRetries map[db.FindOpenRetryParams]int64
	// tally has what the recorded items mean for the streak of failures.
	tally trouble.Tally
}

type group struct{ state, cause string }

// write runs fn in a transaction that has locked the queue.
func (b *Book) write(ctx context.Context, queue string, fn func(*queueTx) error) error {
	return b.node.DB.Tx(ctx, func(tx *db.Tx) error {
		if err := tx.LockQueue(ctx, queue); err != nil {
			return err
		}
		locked := &queueTx{Tx: tx, queue: queue, deltas: map[group]int64{}, openRetries: map[db.FindOpenRetryParams]int64{}}
		if err := fn(locked); err != nil {
			return err
		}
		return locked.saveCounts(ctx)
	})
}

func (tx *queueTx) insert(ctx context.Context, r db.BelfryFailure) (int64, error) {
	tx.count(r, +1)
	return tx.InsertFailure(ctx, db.InsertFailureParams{
		Queue: r.Queue, ItemID: r.ItemID, State: r.State, Attempts: r.Attempts, Code: r.Code, LastError: r.LastError,
		Cause: r.Cause, Epoch: r.Epoch, RunID: r.RunID, RunDate: r.RunDate, RunParams: r.RunParams,
		MustRing: r.MustRing, HasRung: r.HasRung, FirstFailedAt: tx.Now, UpdatedAt: tx.Now, NextAttemptAt: r.NextAttemptAt,
		PutOffSince: r.PutOffSince,
	})
}

func (tx *queueTx) update(ctx context.Context, old, r db.BelfryFailure) error {
	tx.count(old, -1)
	tx.count(r, +1)
	return tx.UpdateFailure(ctx, db.UpdateFailureParams{
		ID: r.ID, State: r.State, Attempts: r.Attempts, Code: r.Code, LastError: r.LastError,
		Cause: r.Cause, RunID: r.RunID, RunDate: r.RunDate, RunParams: r.RunParams,
		MustRing: r.MustRing, HasRung: r.HasRung, UpdatedAt: tx.Now, NextAttemptAt: r.NextAttemptAt, PutOffSince: r.PutOffSince,
	})
}

func (tx *queueTx) remove(ctx context.Context, r db.BelfryFailure) error {
	tx.count(r, -1)
	if err := tx.DeleteRetryItem(ctx, r.ID); err != nil {
		return err
	}
	return tx.DeleteFailure(ctx, r.ID)
}

func (tx *queueTx) count(r db.BelfryFailure, by int64) { tx.deltas[group{r.State, r.Cause}] += by }

func (tx *queueTx) saveCounts(ctx context.Context) error {
	for g, delta := range tx.deltas {
		if err := tx.saveCount(ctx, g, delta); err != nil {
			return err
		}
	}
	return nil
}

// saveCount also gives the group the error of its newest record, so that its example never names an item that has left.
func (tx *queueTx) saveCount(ctx context.Context, g group, delta int64) error {
	newest, err := tx.ListFailuresByGroup(ctx, db.ListFailuresByGroupParams{
		Queue: tx.queue, State: g.state, Cause: g.cause, ID: math.MaxInt64, Limit: 1,
	})
	if err != nil {
		return err
	}
	if len(newest) == 0 {
		return tx.DeleteCause(ctx, db.DeleteCauseParams{Queue: tx.queue, State: g.state, Cause: g.cause})
	}
	example := newest[0].LastError
	found, err := tx.AddToCause(ctx, db.AddToCauseParams{
		Queue: tx.queue, State: g.state, Cause: g.cause, Delta: delta, Example: example,
	})
	if err != nil || found > 0 {
		return err
	}
	return tx.InsertCause(ctx, db.InsertCauseParams{
		Queue: tx.queue, State: g.state, Cause: g.cause, Total: delta, Example: example,
	})
}
