package bell

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/event"
)

// dropDeadLinks empties each URL whose run, job or parked items are gone.
func (b *Bell) dropDeadLinks(ctx context.Context, list []Notification) error {
	paths := make([]string, len(list))
	for i, n := range list {
		paths[i] = n.URL
	}
	dead, err := event.DeadLinks(ctx, b.db.Queries, paths)
	for i, n := range list {
		if dead[n.URL] {
			list[i].URL = ""
		}
	}
	return err
}

// ParkedIDs is for a notification about several items. It returns the record ids of up to
// limit of those that are still parked, newest first, from behind the id after. A limit of 0 is 100.
//
// Deprecated: This is wiring for the dashboard, and of no use to other programs.
func (b *Bell) ParkedIDs(ctx context.Context, id, after int64, limit int) ([]int64, error) {
	ids, err := b.db.ListNotificationItems(ctx, db.ListNotificationItemsParams{
		NotificationID: id, FailureID: cmp.Or(after, math.MaxInt64), Limit: int32(db.ListLimit(limit)),
	})
	if err != nil {
		return nil, fmt.Errorf("list the items of notification %d: %w", id, err)
	}
	return ids, nil
}
