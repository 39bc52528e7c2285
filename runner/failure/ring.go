package failure

import (
	"context"
	"fmt"
	"math"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/redact"
	"github.com/belfry-cron/belfry/runner/bell"
)

// rings has the states that an item rings the bell on reaching, once each.
var rings = map[State]struct {
	kind      bell.Kind
	one, many string
}{
	Exhausted: {bell.ItemFailed, "keeps failing", "keep failing"},
	Permanent: {bell.ItemRejected, "was rejected", "were rejected"},
}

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
		words, id := rings[state], redact.Text(last.ItemID)
		text := fmt.Sprintf("1 item of %s %s. Item %s: %s", l.queue, words.one, id, last.LastError)
		if count > 1 {
			text = fmt.Sprintf("%d items of %s %s. The last was %s: %s", count, l.queue, words.many, id, last.LastError)
		}
		err = l.InsertNotification(ctx, db.InsertNotificationParams{
			Kind: string(words.kind), Subject: l.queue, Message: text,
			Path: fmt.Sprintf("/parked/%d", last.ID), FailureID: last.ID, CreatedAt: l.Now,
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
