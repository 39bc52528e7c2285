package db

import "context"

// InsertNotificationItems notes the parked items that a notification tells of.
func (q *Queries) InsertNotificationItems(ctx context.Context, notificationID int64, failureIDs []int64) error {
	return insertAll(ctx, q, "belfry_notification_items (notification_id, failure_id)", failureIDs, func(v *values, id int64) {
		v.int(notificationID, id)
	})
}
