package listing

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/event"
	"github.com/belfry-cron/belfry/internal/naming"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/runner/bell"
)

// notificationsWithin is Bell.List for the notifications about a scope's names.
func (r *Reader) notificationsWithin(ctx context.Context, only naming.Scope, after int64, limit int) ([]bell.Notification, error) {
	q := node.Of(r.runner).DB.Queries
	subjects, err := subjectsWithin(ctx, q, only)
	if err != nil {
		return nil, fmt.Errorf("list the subjects of notifications: %w", err)
	}
	rows, err := byName[db.BelfryNotification]{
		read: func(subject string, after int64, limit int) ([]db.BelfryNotification, error) {
			return q.ListNotificationsOfSubject(ctx, db.ListNotificationsOfSubjectParams{
				Subject: subject, Kinds: event.KindsAboutAName(), ID: cmp.Or(after, math.MaxInt64), Limit: int32(limit),
			})
		},
		id:      func(row db.BelfryNotification) int64 { return row.ID },
		compare: func(a, b db.BelfryNotification) int { return cmp.Compare(b.ID, a.ID) },
	}.merge(subjects, after, limit)
	if err != nil {
		return nil, fmt.Errorf("list notifications: %w", err)
	}
	paths := make([]string, len(rows))
	for i, row := range rows {
		paths[i] = row.Path
	}
	dead, err := event.DeadLinks(ctx, q, paths)
	list := make([]bell.Notification, len(rows))
	for i, row := range rows {
		text := event.TextWithin(only, event.Kind(row.Kind), row.Message)
		list[i] = bell.Notification{ID: row.ID, Kind: bell.Kind(row.Kind), Text: text, CreatedAt: row.CreatedAt}
		if !dead[row.Path] {
			list[i].URL = row.Path
		}
	}
	return list, err
}

// subjectsWithin steps from one subject to the next in the index, through those with the scope's prefix.
func subjectsWithin(ctx context.Context, q *db.Queries, only naming.Scope) (subjects []string, err error) {
	prefix := only.Prefix()
	// The prefix can itself be a subject, so the first step starts before it.
	subject := prefix[:max(len(prefix)-1, 0)]
	for subject < prefix || strings.HasPrefix(subject, prefix) {
		subject, err = q.GetNextNotificationSubject(ctx, subject)
		if errors.Is(err, sql.ErrNoRows) {
			break
		}
		if err != nil {
			return nil, err
		}
		subjects = append(subjects, subject)
	}
	return only.Names(subjects), nil
}
