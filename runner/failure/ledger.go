package failure

import (
	"context"
	"math"

	"github.com/belfry-cron/belfry/db"
)

// ledger is the only writer of records. It keeps the counts by cause in step with them.
type ledger struct {
	*db.Tx
	queue  string
	deltas map[group]int64
}

type group struct{ state, cause string }

// write runs fn in a transaction that has the queue to itself.
func (b *Book) write(ctx context.Context, queue string, fn func(*ledger) error) error {
	return b.node.DB.Tx(ctx, func(tx *db.Tx) error {
		if err := tx.LockQueue(ctx, queue); err != nil {
			return err
		}
		l := &ledger{Tx: tx, queue: queue, deltas: map[group]int64{}}
		if err := fn(l); err != nil {
			return err
		}
		return l.saveCounts(ctx)
	})
}

func (l *ledger) insert(ctx context.Context, r db.BelfryFailure) (int64, error) {
	l.count(r, +1)
	return l.InsertFailure(ctx, db.InsertFailureParams{
		Queue: r.Queue, ItemID: r.ItemID, State: r.State, Attempts: r.Attempts, Code: r.Code, LastError: r.LastError,
		Cause: r.Cause, Epoch: r.Epoch, RunID: r.RunID, RunDate: r.RunDate, RunParams: r.RunParams,
		MustRing: r.MustRing, HasRung: r.HasRung, FirstFailedAt: l.Now, UpdatedAt: l.Now, NextAttemptAt: r.NextAttemptAt,
	})
}

func (l *ledger) update(ctx context.Context, old, r db.BelfryFailure) error {
	l.count(old, -1)
	l.count(r, +1)
	return l.UpdateFailure(ctx, db.UpdateFailureParams{
		ID: r.ID, State: r.State, Attempts: r.Attempts, Code: r.Code, LastError: r.LastError,
		Cause: r.Cause, RunID: r.RunID, RunDate: r.RunDate, RunParams: r.RunParams,
		MustRing: r.MustRing, HasRung: r.HasRung, UpdatedAt: l.Now, NextAttemptAt: r.NextAttemptAt,
	})
}

func (l *ledger) remove(ctx context.Context, r db.BelfryFailure) error {
	l.count(r, -1)
	return l.DeleteFailure(ctx, r.ID)
}

func (l *ledger) count(r db.BelfryFailure, by int64) { l.deltas[group{r.State, r.Cause}] += by }

// saveCounts gives each group that changed the error of its newest record, so an example never names an item that has left.
func (l *ledger) saveCounts(ctx context.Context) error {
	for g, delta := range l.deltas {
		newest, err := l.ListFailuresByGroup(ctx, db.ListFailuresByGroupParams{Queue: l.queue, State: g.state, Cause: g.cause, ID: math.MaxInt64, Limit: 1})
		found := int64(1)
		if err == nil && len(newest) == 0 {
			err = l.DeleteCause(ctx, db.DeleteCauseParams{Queue: l.queue, State: g.state, Cause: g.cause})
		} else if err == nil {
			found, err = l.AddToCause(ctx, db.AddToCauseParams{Queue: l.queue, State: g.state, Cause: g.cause, Delta: delta, Example: newest[0].LastError})
		}
		if err == nil && found == 0 {
			err = l.InsertCause(ctx, db.InsertCauseParams{Queue: l.queue, State: g.state, Cause: g.cause, Total: delta, Example: newest[0].LastError})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
