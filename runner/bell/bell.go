// Package bell holds the notifications that tell administrators of trouble,
// and who has read them.
package bell

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/event"
	"github.com/belfry-cron/belfry/internal/node"
)

// Kind says what a notification is about.
type Kind string

// Some of the kinds. Kinds has all of them.
const (
	ItemFailed    Kind = "CRON_ITEM_FAILED"
	ItemRejected  Kind = "CRON_ITEM_REJECTED"
	TaskFailed    Kind = "CRON_TASK_FAILED"
	TaskMissed    Kind = "CRON_TASK_MISSED"
	TaskRecovered Kind = "CRON_TASK_RECOVERED"
	JobFailed     Kind = "CRON_JOB_FAILED"
	AlertFailed   Kind = "CRON_ALERT_FAILED"
)

// Kinds lists every kind.
var Kinds = allKinds()

func allKinds() []Kind {
	var kinds []Kind
	for _, kind := range event.Kinds() {
		kinds = append(kinds, Kind(kind))
	}
	return kinds
}

const (
	maxUnread  = 100
	cleanBatch = 500
)

// Notification tells of one event.
type Notification struct {
	ID   int64  `json:"id"`
	Kind Kind   `json:"kind"`
	Text string `json:"text"`
	// URL is a path in the dashboard. It is empty once the run, job or parked items that it led to are gone.
	URL       string    `json:"url"`
	CreatedAt time.Time `json:"created_at"`
	Read      bool      `json:"-"`
}

// Bell lists notifications.
type Bell struct{ db *db.DB }

// New is for package runner; use Runner.Bell.
func New(n *node.Node) *Bell {
	b := &Bell{n.DB}
	n.AddUpkeep(node.Upkeep{Clean: b.removeOld})
	return b
}

// List returns up to limit notifications, newest first, from behind the id
// after. Read is as the user has it; user 0 has read none. A limit of 0 is 100.
func (b *Bell) List(ctx context.Context, userID, after int64, limit int) ([]Notification, error) {
	through, err := b.readThrough(ctx, userID)
	if err != nil {
		return nil, err
	}
	rows, err := b.db.ListNotifications(ctx, db.ListNotificationsParams{
		UserID: userID, ID: cmp.Or(after, math.MaxInt64), Limit: int32(db.ListLimit(limit)),
	})
	if err != nil {
		return nil, fmt.Errorf("list notifications: %w", err)
	}
	list := make([]Notification, len(rows))
	for i, row := range rows {
		n := row.BelfryNotification
		list[i] = Notification{
			ID: n.ID, Kind: Kind(n.Kind), Text: n.Message, URL: n.Path, CreatedAt: n.CreatedAt,
			Read: row.ReadBy.Valid || n.ID <= through,
		}
	}
	return list, b.dropDeadLinks(ctx, list)
}

// Unread counts what the user has not read, up to 100.
func (b *Bell) Unread(ctx context.Context, userID int64) (int, error) {
	through, err := b.readThrough(ctx, userID)
	if err != nil {
		return 0, err
	}
	ids, err := b.db.ListUnreadNotifications(ctx, db.ListUnreadNotificationsParams{UserID: userID, ID: through, Limit: maxUnread})
	if err != nil {
		return 0, fmt.Errorf("count unread notifications: %w", err)
	}
	return len(ids), nil
}

// MarkRead marks one notification, if it exists, as read by the user.
func (b *Bell) MarkRead(ctx context.Context, userID, id int64) error {
	last, err := b.lastUpTo(ctx, id)
	if err != nil || last != id {
		return err
	}
	if err := b.db.MarkNotificationRead(ctx, db.MarkNotificationReadParams{UserID: userID, NotificationID: id}); err != nil {
		return fmt.Errorf("mark notification %d read: %w", id, err)
	}
	return nil
}

// MarkAllRead marks everything up to throughID, so that one which arrived
// after the user looked stays unread.
func (b *Bell) MarkAllRead(ctx context.Context, userID, throughID int64) error {
	last, err := b.lastUpTo(ctx, throughID)
	if err != nil {
		return err
	}
	through, err := b.readThrough(ctx, userID)
	if err != nil || last <= through {
		return err
	}
	if err := b.db.SetReadThrough(ctx, db.SetReadThroughParams{UserID: userID, ReadThrough: last}); err != nil {
		return fmt.Errorf("mark notifications read: %w", err)
	}
	return nil
}

// removeOld removes the old notifications that every user has read. With no users, one reader is enough.
func (b *Bell) removeOld(ctx context.Context, c *node.Cleaning) error {
	for {
		ids, err := b.db.ListOldReadNotifications(ctx, db.ListOldReadNotificationsParams{CreatedAt: c.Before, Limit: cleanBatch})
		if err != nil {
			return fmt.Errorf("list old notifications: %w", err)
		}
		if len(ids) == 0 {
			return nil
		}
		err = b.db.Tx(ctx, func(tx *db.Tx) error {
			if err := tx.DeleteReads(ctx, ids); err != nil {
				return err
			}
			if err := tx.DeleteNotificationItems(ctx, ids); err != nil {
				return err
			}
			return tx.DeleteNotifications(ctx, ids)
		})
		if err != nil {
			return fmt.Errorf("remove old notifications: %w", err)
		}
		if len(ids) < cleanBatch || !c.Rest(ctx) {
			return nil
		}
	}
}

func (b *Bell) readThrough(ctx context.Context, userID int64) (int64, error) {
	through, err := b.db.GetReadThrough(ctx, userID)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return 0, fmt.Errorf("find what user %d has read: %w", userID, err)
	}
	return through, nil
}

func (b *Bell) lastUpTo(ctx context.Context, id int64) (int64, error) {
	last, err := b.db.GetLastNotificationID(ctx, id)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return 0, fmt.Errorf("find notification %d: %w", id, err)
	}
	return last, nil
}
