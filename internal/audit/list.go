package audit

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/belfry-cron/belfry/db"
)

// ErrNotFound says that no entry has an id.
var ErrNotFound = errors.New("no such audit entry")

// Entry is a stored Change.
type Entry struct {
	ID int64
	Change
	// Detail is the details in words. An entry of the first release has little else.
	Detail    string
	CreatedAt time.Time
}

// Filter picks the entries that match all of its set fields.
type Filter struct {
	Who, Action string
	// Target is a whole name in any letter case, or the id of a job or an item that was changed.
	Target string
	// After is the last id of the page before.
	After int64
}

// List returns up to limit entries, newest first.
func (l *Log) List(ctx context.Context, f Filter, limit int32) ([]Entry, error) {
	rows, err := l.rows(ctx, f, limit)
	if err != nil {
		return nil, fmt.Errorf("list the audit log: %w", err)
	}
	return l.withDetails(ctx, rows)
}

// Get returns one entry.
func (l *Log) Get(ctx context.Context, id int64) (Entry, error) {
	row, err := l.db.GetAuditEntry(ctx, id)
	if errors.Is(err, sql.ErrNoRows) {
		return Entry{}, ErrNotFound
	}
	if err != nil {
		return Entry{}, fmt.Errorf("read audit entry %d: %w", id, err)
	}
	entries, err := l.withDetails(ctx, []db.BelfryAudit{row})
	if err != nil {
		return Entry{}, err
	}
	return entries[0], nil
}

// Authors returns everyone who has an entry, by name.
func (l *Log) Authors(ctx context.Context) ([]string, error) {
	names, err := l.db.ListAuditAuthors(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the audit log's authors: %w", err)
	}
	return names, nil
}

// rows picks the query whose index narrows the filter most.
func (l *Log) rows(ctx context.Context, f Filter, limit int32) ([]db.BelfryAudit, error) {
	before := cmp.Or(f.After, math.MaxInt64)
	switch {
	case f.Target != "":
		return l.rowsOfTarget(ctx, f, before, limit)
	case f.Who != "":
		return l.db.ListAuditEntriesByWho(ctx, db.ListAuditEntriesByWhoParams{
			Who: f.Who, Action: f.Action, BeforeID: before, Limit: limit,
		})
	case f.Action != "":
		return l.db.ListAuditEntriesByAction(ctx, db.ListAuditEntriesByActionParams{
			Action: f.Action, BeforeID: before, Limit: limit,
		})
	}
	return l.db.ListAuditEntries(ctx, db.ListAuditEntriesParams{BeforeID: before, Limit: limit})
}

// rowsOfTarget also looks in the column target, because entries of the first release have no names.
func (l *Log) rowsOfTarget(ctx context.Context, f Filter, before int64, limit int32) ([]db.BelfryAudit, error) {
	spellings := []string{f.Target, strings.ToLower(f.Target), strings.TrimPrefix(f.Target, "#")}
	slices.Sort(spellings)
	var rows []db.BelfryAudit
	for _, name := range slices.Compact(spellings) {
		named, err := l.rowsNamed(ctx, f, name, before, limit)
		if err != nil {
			return nil, err
		}
		targeted, err := l.db.ListAuditEntriesByTarget(ctx, db.ListAuditEntriesByTargetParams{
			Target: name, Who: f.Who, Action: f.Action, BeforeID: before, Limit: limit,
		})
		if err != nil {
			return nil, err
		}
		rows = slices.Concat(rows, named, targeted)
	}
	slices.SortFunc(rows, func(a, b db.BelfryAudit) int { return cmp.Compare(b.ID, a.ID) })
	rows = slices.CompactFunc(rows, sameEntry)
	return rows[:min(len(rows), int(limit))], nil
}

// rowsNamed reads on until it has limit entries: one comes twice if it changed an item id in two queues.
func (l *Log) rowsNamed(ctx context.Context, f Filter, name string, before int64, limit int32) ([]db.BelfryAudit, error) {
	var rows []db.BelfryAudit
	for len(rows) < int(limit) {
		page, err := l.db.ListAuditEntriesByName(ctx, db.ListAuditEntriesByNameParams{
			Name: nameOf(name), Who: f.Who, Action: f.Action, BeforeID: before, Limit: limit,
		})
		if err != nil {
			return nil, err
		}
		rows = slices.CompactFunc(append(rows, page...), sameEntry)
		if len(page) < int(limit) {
			break
		}
		before = rows[len(rows)-1].ID
	}
	return rows, nil
}

func sameEntry(a, b db.BelfryAudit) bool { return a.ID == b.ID }

func (l *Log) withDetails(ctx context.Context, rows []db.BelfryAudit) ([]Entry, error) {
	ids := make([]int64, len(rows))
	for i, row := range rows {
		ids[i] = row.ID
	}
	stored, err := l.db.GetAuditDetails(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("read the details of audit entries: %w", err)
	}
	encoded := map[int64][]byte{}
	for _, row := range stored {
		encoded[row.EntryID] = row.Details
	}
	entries := make([]Entry, len(rows))
	for i, row := range rows {
		change := Change{Who: row.Who, Action: row.Action, Target: row.Target}
		if encoded[row.ID] == nil {
			change.Details = firstReleaseDetails(row.Action, row.Target)
		} else if err := json.Unmarshal(encoded[row.ID], &change.Details); err != nil {
			return nil, fmt.Errorf("read the details of audit entry %d: %w", row.ID, err)
		}
		entries[i] = Entry{ID: row.ID, Change: change, Detail: row.Detail, CreatedAt: row.CreatedAt}
	}
	return entries, nil
}
