// Package audit records who changed what.
package audit

import (
	"context"
	"fmt"
	"math"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/redact"
)

// Entry is one change, such as who "admin", action "task.pause", target "shop.feed".
type Entry struct {
	ID        int64
	Who       string
	Action    string
	Target    string
	Detail    string
	CreatedAt time.Time
}

// Log is the audit log of one database.
type Log struct {
	db *db.DB
}

// New returns the audit log kept in database.
func New(database *db.DB) *Log {
	return &Log{db: database}
}

// Record adds an entry. Any text is accepted, and cut to what its column holds.
func (l *Log) Record(ctx context.Context, who, action, target, detail string) error {
	err := l.db.InsertAuditEntry(ctx, db.InsertAuditEntryParams{
		Who:       fit(who, 191),
		Action:    fit(action, 64),
		Target:    fit(target, 255),
		Detail:    fit(detail, 1000),
		CreatedAt: l.db.Now(),
	})
	if err != nil {
		return fmt.Errorf("write %s to the audit log: %w", action, err)
	}
	return nil
}

// List returns up to limit entries, newest first. after is the last id seen, or 0.
func (l *Log) List(ctx context.Context, after int64, limit int32) ([]Entry, error) {
	if after == 0 {
		after = math.MaxInt64
	}
	rows, err := l.db.ListAuditEntries(ctx, db.ListAuditEntriesParams{BeforeID: after, Limit: limit})
	if err != nil {
		return nil, fmt.Errorf("list the audit log: %w", err)
	}
	entries := make([]Entry, len(rows))
	for i, row := range rows {
		entries[i] = Entry(row)
	}
	return entries, nil
}

func fit(text string, chars int) string {
	return fmt.Sprintf("%.*s", chars, redact.Text([]byte(text)))
}
