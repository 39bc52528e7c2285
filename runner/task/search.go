package task

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/periods"
	"github.com/belfry-cron/belfry/runner/timing"
)

// idsAtOnce keeps a statement under SQLite's limit of arguments.
const idsAtOnce = 1000

// byStart reports whether the filter needs the indexes that are ordered by start.
func (f Filter) byStart() bool {
	return f.Date != "" || f.Trigger != "" || !f.Since.IsZero() || !f.Until.IsZero()
}

// Compare is the order in which [History.List] returns the runs of this filter: by start if it has
// a date, a trigger or a time, and otherwise by id. The two differ for runs that start together.
//
// Deprecated: This is wiring for merging the lists of several tasks. Use [History.List].
func (f Filter) Compare(a, b Run) int {
	if f.byStart() {
		return cmp.Or(b.StartedAt.Compare(a.StartedAt), cmp.Compare(b.ID, a.ID))
	}
	return cmp.Compare(b.ID, a.ID)
}

func (h *History) listByStart(ctx context.Context, f Filter) (rows []db.BelfryRun, err error) {
	search := db.RunSearch{
		Task: f.Task, Date: f.Date, Trigger: string(f.Trigger), Status: string(f.Status),
		Since: f.Since, Until: f.Until, After: f.After, Limit: db.ListLimit(f.Limit),
	}
	if f.After != 0 {
		search.AfterStart, err = h.db.GetStartAtOrBefore(ctx, f.After)
		if errors.Is(err, sql.ErrNoRows) {
			return nil, nil
		}
		if err != nil {
			return nil, err
		}
	}
	ids, err := h.db.SearchRuns(ctx, search)
	if err != nil {
		return nil, err
	}
	for some := range slices.Chunk(ids, idsAtOnce) {
		found, err := h.db.ListRunsByID(ctx, some)
		if err != nil {
			return nil, err
		}
		rows = append(rows, found...)
	}
	return rows, nil
}

// Durations says how long a task's successful runs took, in each period by their start.
func (h *History) Durations(ctx context.Context, name string) ([]timing.Period, error) {
	return periods.Measure(h.db.Now(), func(since, until time.Time) ([]periods.Sample, error) {
		ids, err := h.db.SearchRuns(ctx, db.RunSearch{Task: name, Status: string(OK), Since: since, Until: until, Limit: timing.MaxCount})
		if err != nil || len(ids) == 0 {
			return nil, err
		}
		rows, err := h.db.ListRunTimes(ctx, ids)
		samples := make([]periods.Sample, len(rows))
		for i, row := range rows {
			samples[i] = periods.Sample{Start: row.StartedAt, End: *row.EndedAt}
		}
		return samples, err
	})
}
