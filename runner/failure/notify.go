package failure

import (
	"context"
	"fmt"
	"math"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/event"
	"github.com/belfry-cron/belfry/internal/redact"
)

// notify turns the queue's marked records into at most one notification of each
// kind. The marks are written with the failures, so a crash loses none.
func (tx *queueTx) notify(ctx context.Context) error {
	for _, state := range []State{Exhausted, Permanent} {
		marked := db.ListFailureIDsToNotifyParams{Queue: tx.queue, MustRing: string(state)}
		ids, err := tx.ListFailureIDsToNotify(ctx, marked)
		if err != nil {
			return err
		}
		if len(ids) == 0 {
			continue
		}
		last, err := tx.GetLastFailureToNotify(ctx, db.GetLastFailureToNotifyParams(marked))
		if err != nil {
			return err
		}
		err = event.Write(ctx, tx.Tx, event.ItemsParked{
			Queue:      tx.queue,
			Rejected:   state == Permanent,
			RecordIDs:  ids,
			LastItemID: redact.Text(last.ItemID),
			LastError:  last.LastError,
		})
		if err != nil {
			return err
		}
		if err := tx.MarkFailuresNotified(ctx, db.MarkFailuresNotifiedParams(marked)); err != nil {
			return err
		}
	}
	return nil
}

// recover notifies for the runs that crashed before they could.
func (b *Book) recover(ctx context.Context) error {
	queues, err := b.node.DB.ListQueuesToNotify(ctx)
	if err != nil {
		return fmt.Errorf("find parked items to notify of: %w", err)
	}
	for _, queue := range queues {
		err := b.write(ctx, queue, func(tx *queueTx) error {
			running, err := tx.ListRunsByTaskAndStatus(ctx, db.ListRunsByTaskAndStatusParams{
				Task: queue, Status: "running", ID: math.MaxInt64, Limit: 1,
			})
			if err != nil || len(running) > 0 {
				return err
			}
			// A Pass with no run shows that it is alive only by what it records.
			recent, err := tx.CountRecentFailuresOfNoRun(ctx, db.CountRecentFailuresOfNoRunParams{
				Queue: queue, UpdatedAt: tx.Now.Add(-b.node.Timeout),
			})
			if err != nil || recent > 0 {
				return err
			}
			return tx.notify(ctx)
		})
		if err != nil {
			return fmt.Errorf("notify of the parked items of %s: %w", queue, err)
		}
	}
	return nil
}
