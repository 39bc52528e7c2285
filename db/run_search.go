package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

const running = "running"

// EndedStatuses are those of a run that is not running.
var EndedStatuses = []string{"ok", "skipped", "error", "cancelled"}

// RunSearch picks the runs that match all of its set fields.
type RunSearch struct {
	Task, Date, Trigger, Status string
	// A run started at or after Since, and before Until.
	Since, Until time.Time
	// After and AfterStart are the id and the start of the last run of the page before.
	After      int64
	AfterStart time.Time
	Limit      int
}

// where is the conditions of a query, with their arguments.
type where struct {
	terms []string
	args  []any
}

func (w where) and(term string, args ...any) where {
	return where{slices.Concat(w.terms, []string{term}), slices.Concat(w.args, args)}
}

func (w where) andEqualIfSet(column, value string) where {
	if value == "" {
		return w
	}
	return w.and(column+" = ?", value)
}

func (w where) String() string { return strings.Join(w.terms, " AND ") }

// index leads with the search's task and date, and goes on with trigger, status and start.
func (s RunSearch) index() string {
	switch {
	case s.Task != "" && s.Date != "":
		return "belfry_runs_task_date_time"
	case s.Task != "":
		return "belfry_runs_task_time"
	case s.Date != "":
		return "belfry_runs_date_time"
	}
	return "belfry_runs_time"
}

func (s RunSearch) ofTaskAndDate() where {
	return where{}.andEqualIfSet("task", s.Task).andEqualIfSet("business_date", s.Date)
}

// ended has the term without which SQLite does not use the index, as that leaves out running runs.
func (s RunSearch) ended() where { return s.ofTaskAndDate().and("status <> 'running'") }

// inTime adds one bound for each side, since SQLite seeks to only one.
func (s RunSearch) inTime(w where) where {
	if !s.Since.IsZero() {
		w = w.and("started_at >= ?", s.Since.UTC())
	}
	if s.After != 0 && (s.Until.IsZero() || s.AfterStart.Before(s.Until)) {
		start := s.AfterStart.UTC()
		return w.and("started_at <= ? AND (started_at < ? OR id < ?)", start, start, s.After)
	}
	if !s.Until.IsZero() {
		w = w.and("started_at < ?", s.Until.UTC())
	}
	return w
}

// ListRunTriggers returns the triggers of the ended runs of a search's task and date, with one seek for each.
// They are read because a Go program may name its own.
func (q *Queries) ListRunTriggers(ctx context.Context, s RunSearch) (triggers []string, err error) {
	for last := ""; ; {
		w := s.ended().and("trigger_kind > ?", last)
		query := fmt.Sprintf("SELECT trigger_kind FROM belfry_runs /*! FORCE INDEX (%s) */ WHERE %s ORDER BY trigger_kind LIMIT 1",
			s.index(), w)
		err := q.db.QueryRowContext(ctx, query, w.args...).Scan(&last)
		if errors.Is(err, sql.ErrNoRows) {
			return triggers, nil
		}
		if err != nil {
			return nil, err
		}
		triggers = append(triggers, last)
	}
}

// SearchRuns returns ids, by start and then id, newest first. It merges a range of an index for each
// trigger and status, and reads at most Limit entries of each, however many runs there are.
func (q *Queries) SearchRuns(ctx context.Context, s RunSearch) (ids []int64, err error) {
	triggers := []string{s.Trigger}
	if s.Trigger == "" {
		if triggers, err = q.ListRunTriggers(ctx, s); err != nil {
			return nil, err
		}
	}
	newest := fmt.Sprintf("ORDER BY started_at DESC, id DESC LIMIT %d", s.Limit)
	var ranges []string
	var args []any
	addRange := func(index string, w where) {
		w = s.inTime(w)
		ranges = append(ranges, fmt.Sprintf(
			"SELECT * FROM (SELECT id, started_at FROM belfry_runs /*! FORCE INDEX (%s) */ WHERE %s %s) AS part", index, w, newest))
		args = append(args, w.args...)
	}
	if s.Status == "" || s.Status == running {
		// Few are running, so all of them are read.
		addRange("belfry_runs_status", s.ofTaskAndDate().and("status = 'running'").andEqualIfSet("trigger_kind", s.Trigger))
	}
	for _, status := range EndedStatuses {
		if s.Status != "" && s.Status != status {
			continue
		}
		for _, trigger := range triggers {
			addRange(s.index(), s.ended().and("trigger_kind = ? AND status = ?", trigger, status))
		}
	}
	if len(ranges) == 0 {
		return nil, nil
	}
	return q.queryIDs(ctx, fmt.Sprintf("SELECT id FROM (%s) AS found %s", strings.Join(ranges, " UNION ALL "), newest), args)
}

func (q *Queries) queryIDs(ctx context.Context, query string, args []any) (ids []int64, err error) {
	rows, err := q.db.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var id int64
		if err := rows.Scan(&id); err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	return ids, rows.Err()
}
