package task

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/belfry-cron/belfry/db"
)

// ErrRunNotFound says that there is no such run, or no longer.
var ErrRunNotFound = errors.New("no such run")

// History reads the runs of every node.
type History struct{ db *db.DB }

// NewHistory reads runs without joining as a node.
//
// Deprecated: It is wiring, not API. Use Runner.Runs.
func NewHistory(database *db.DB) *History { return &History{database} }

// Filter picks the runs that match all of its set fields.
type Filter struct {
	Task   string
	Status Status
	// Date is the business date, YYYY-MM-DD.
	Date    string
	Trigger Trigger
	// A run started at or after Since, and before Until.
	Since, Until time.Time
	// After is the last id of the page before.
	After int64
	// Limit is 100 unless set.
	Limit int
}

// List returns runs, newest first.
func (h *History) List(ctx context.Context, f Filter) ([]Run, error) {
	var rows []db.BelfryRun
	var err error
	before := cmp.Or(f.After, math.MaxInt64)
	limit := int32(db.ListLimit(f.Limit))
	status := string(f.Status)
	switch {
	case f.byStart():
		rows, err = h.listByStart(ctx, f)
	case f.Task != "" && status != "":
		rows, err = h.db.ListRunsByTaskAndStatus(ctx, db.ListRunsByTaskAndStatusParams{
			Task: f.Task, Status: status, ID: before, Limit: limit,
		})
	case f.Task != "":
		rows, err = h.db.ListRunsByTask(ctx, db.ListRunsByTaskParams{Task: f.Task, ID: before, Limit: limit})
	case status != "":
		rows, err = h.db.ListRunsByStatus(ctx, db.ListRunsByStatusParams{Status: status, ID: before, Limit: limit})
	default:
		rows, err = h.db.ListRuns(ctx, db.ListRunsParams{ID: before, Limit: limit})
	}
	if err != nil {
		return nil, fmt.Errorf("list runs: %w", err)
	}
	runs := make([]Run, len(rows))
	for i, row := range rows {
		runs[i] = runOf(row)
	}
	slices.SortFunc(runs, f.Compare)
	return runs, nil
}

// Get returns one run.
func (h *History) Get(ctx context.Context, id int64) (Run, error) {
	row, err := h.db.GetRun(ctx, id)
	if errors.Is(err, sql.ErrNoRows) {
		return Run{}, ErrRunNotFound
	}
	if err != nil {
		return Run{}, fmt.Errorf("read run %d: %w", id, err)
	}
	return runOf(row), nil
}

// Output returns what a run has printed, at most a second behind a live one.
func (h *History) Output(ctx context.Context, id int64) (string, error) {
	output, err := h.db.GetRunOutput(ctx, id)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return "", fmt.Errorf("read the output of run %d: %w", id, err)
	}
	return string(output), nil
}
