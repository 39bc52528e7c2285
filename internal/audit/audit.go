// Package audit records who changed what.
package audit

import (
	"cmp"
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

// Filter picks the entries that match all of its set fields exactly.
type Filter struct {
	Who, Action, Target string
	// After is the last id of the page before.
	After int64
}

// List returns up to limit entries, newest first.
func (l *Log) List(ctx context.Context, f Filter, limit int32) ([]Entry, error) {
	rows, err := l.rows(ctx, f, limit)
	if err != nil {
		return nil, fmt.Errorf("list the audit log: %w", err)
	}
	entries := make([]Entry, len(rows))
	for i, row := range rows {
		entries[i] = Entry(row)
	}
	return entries, nil
}

// rows picks the query whose index narrows the filter most.
func (l *Log) rows(ctx context.Context, f Filter, limit int32) ([]db.BelfryAudit, error) {
	before := cmp.Or(f.After, math.MaxInt64)
	switch {
	case f.Target != "":
		return l.db.ListAuditEntriesByTarget(ctx, db.ListAuditEntriesByTargetParams{Target: f.Target, Who: f.Who, Action: f.Action, BeforeID: before, Limit: limit})
	case f.Who != "":
		return l.db.ListAuditEntriesByWho(ctx, db.ListAuditEntriesByWhoParams{Who: f.Who, Action: f.Action, BeforeID: before, Limit: limit})
	case f.Action != "":
		return l.db.ListAuditEntriesByAction(ctx, db.ListAuditEntriesByActionParams{Action: f.Action, BeforeID: before, Limit: limit})
	}
	return l.db.ListAuditEntries(ctx, db.ListAuditEntriesParams{BeforeID: before, Limit: limit})
}

// Authors returns everyone who has an entry, by name.
func (l *Log) Authors(ctx context.Context) ([]string, error) {
	names, err := l.db.ListAuditAuthors(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the audit log's authors: %w", err)
	}
	return names, nil
}

func fit(text string, chars int) string {
	return fmt.Sprintf("%.*s", chars, redact.Text([]byte(text)))
}
