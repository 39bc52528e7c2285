package bell

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/event"
)

// dropDeadLinks empties each URL whose run, job or parked items are gone.
func (b *Bell) dropDeadLinks(ctx context.Context, list []Notification) error {
	for _, page := range []struct {
		prefix   string
		existing func(ctx context.Context, ids []int64) ([]int64, error)
	}{
		{event.RunPrefix, b.db.ListRunIDsAmong},
		{event.JobPrefix, b.db.ListJobIDsAmong},
		{event.ItemPrefix, b.db.ListFailureIDsAmong},
		{event.ItemsPrefix, b.db.ListNotificationsWithItemsAmong},
	} {
		var ids []int64
		for _, n := range list {
			if id, ok := idBehind(page.prefix, n.URL); ok {
				ids = append(ids, id)
			}
		}
		if len(ids) == 0 {
			continue
		}
		existing, err := page.existing(ctx, ids)
		if err != nil {
			return fmt.Errorf("check the links of notifications: %w", err)
		}
		for i, n := range list {
			if id, ok := idBehind(page.prefix, n.URL); ok && !slices.Contains(existing, id) {
				list[i].URL = ""
			}
		}
	}
	return nil
}

func idBehind(prefix, path string) (int64, bool) {
	rest, found := strings.CutPrefix(path, prefix)
	id, err := strconv.ParseInt(rest, 10, 64)
	return id, found && err == nil
}

// ParkedIDs is for a notification about several items. It returns the record ids of up to
// limit of those that are still parked, newest first, from behind the id after. A limit of 0 is 100.
func (b *Bell) ParkedIDs(ctx context.Context, id, after int64, limit int) ([]int64, error) {
	ids, err := b.db.ListNotificationItems(ctx, db.ListNotificationItemsParams{
		NotificationID: id, FailureID: cmp.Or(after, math.MaxInt64), Limit: int32(db.ListLimit(limit)),
	})
	if err != nil {
		return nil, fmt.Errorf("list the items of notification %d: %w", id, err)
	}
	return ids, nil
}
