package bell_test

import (
	"math"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/runnertest"
)

func TestReadingIsPerUserAndOnlyReadOnesAreRemoved(t *testing.T) {
	runnertest.Each(t, func(t *testing.T, n *runnertest.Node) {
		ctx := t.Context()
		notify := func() {
			row := db.InsertNotificationParams{Kind: "CRON_ITEM_FAILED", CreatedAt: n.Clock.Now()}
			_, err := n.Node().DB.InsertNotification(ctx, row)
			n.Must(err)
		}
		notify()
		notify()
		n.Must(n.Bell.MarkAllRead(ctx, 1, math.MaxInt64))
		n.Must(n.Bell.MarkRead(ctx, 2, 4))
		notify()
		notify()
		n.Must(n.Bell.MarkRead(ctx, 2, 3))

		for user, want := range map[int64]int{1: 2, 2: 3, 3: 4} {
			if got, err := n.Bell.Unread(ctx, user); got != want || err != nil {
				t.Errorf("user %d has %d unread, want %d; %v", user, got, want, err)
			}
		}
		n.After(31 * 24 * time.Hour)
		if left, err := n.Bell.List(ctx, 1, 0, 10); len(left) != 1 || left[0].ID != 4 {
			t.Errorf("left after the retention: %+v, %v", left, err)
		}
	})
}
