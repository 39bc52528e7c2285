package failure

import (
	"context"
	"fmt"
	"math"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/event"
	"github.com/belfry-cron/belfry/internal/redact"
)

// ring turns the queue's marked records into at most one notification of each
// kind. The marks are written with the failures, so a crash loses none.
func (l *ledger) ring(ctx context.Context) error {
	for _, state := range []State{Exhausted, Permanent} {
		marked := db.CountFailuresToRingParams{Queue: l.queue, MustRing: string(state)}
		count, err := l.CountFailuresToRing(ctx, marked)
		if err != nil {
			return err
		}
		if count == 0 {
			continue
		}
		last, err := l.GetLastFailureToRing(ctx, db.GetLastFailureToRingParams(marked))
		if err != nil {
			return err
		}
		err = event.Write(ctx, l.Tx, event.ItemsParked{
			Queue:        l.queue,
			Rejected:     state == Permanent,
			Count:        count,
			LastRecordID: last.ID,
			LastItemID:   redact.Text(last.ItemID),
			LastError:    last.LastError,
		})
		if err != nil {
			return err
		}
		if err := l.MarkFailuresRung(ctx, db.MarkFailuresRungParams(marked)); err != nil {
			return err
		}
	}
	return nil
}

// recover rings for the runs that crashed before they could.
func (b *Book) recover(ctx context.Context) error {
	queues, err := b.node.DB.ListQueuesToRing(ctx)
	if err != nil {
		return fmt.Errorf("find parked items to ring for: %w", err)
	}
	for _, queue := range queues {
		err := b.write(ctx, queue, func(l *ledger) error {
			running, err := l.ListRunsByTaskAndStatus(ctx, db.ListRunsByTaskAndStatusParams{
				Task: queue, Status: "running", ID: math.MaxInt64, Limit: 1,
			})
			if err != nil || len(running) > 0 {
				return err
			}
			// A Pass with no run shows that it is alive only by what it records.
			recent, err := l.CountRecentFailuresOfNoRun(ctx, db.CountRecentFailuresOfNoRunParams{Queue: queue, UpdatedAt: l.Now.Add(-b.node.Timeout)})
			if err != nil || recent > 0 {
				return err
			}
			return l.ring(ctx)
		})
		if err != nil {
			return fmt.Errorf("ring for %s: %w", queue, err)
		}
	}
	return nil
}
