package db

import "context"

// RunItem is a row of belfry_run_items.
type RunItem struct {
	RunID, Seq, EndedAt           int64
	ItemID, Status, Code, Message string
}

// SaveRunItems stores what became of a run's items. It is safe to repeat.
func (q *Queries) SaveRunItems(ctx context.Context, rows []RunItem) error {
	const start = "REPLACE INTO belfry_run_items (run_id, seq, ended_at, item_id, status, code, message)"
	return writeAll(ctx, q, start, rows, func(v *values, r RunItem) {
		v.int(r.RunID, r.Seq, r.EndedAt)
		v.blob([]byte(r.ItemID))
		v.string(r.Status)
		v.string(r.Code)
		v.string(r.Message)
	})
}

// InsertReportedItems stores the attempts of an application's own loop.
func (q *Queries) InsertReportedItems(ctx context.Context, rows []BelfryReportedItem) error {
	const into = "belfry_reported_items (run_id, ended_at, queue, item_id, status, code, message)"
	return insertAll(ctx, q, into, rows, func(v *values, r BelfryReportedItem) {
		v.int(r.RunID, r.EndedAt)
		v.string(r.Queue)
		v.blob(r.ItemID)
		v.string(r.Status)
		v.string(r.Code)
		v.string(r.Message)
	})
}

// HasAttemptsBetween reports whether an item was tried whose id is from or above, and below to.
func (q *Queries) HasAttemptsBetween(ctx context.Context, from, to []byte) (has bool, err error) {
	const query = `SELECT
		EXISTS (SELECT 1 FROM belfry_run_items /*! FORCE INDEX (belfry_run_items_item) */ WHERE item_id >= ? AND item_id < ?) OR
		EXISTS (SELECT 1 FROM belfry_reported_items /*! FORCE INDEX (belfry_reported_items_item) */ WHERE item_id >= ? AND item_id < ?)`
	err = q.db.QueryRowContext(ctx, query, from, to, from, to).Scan(&has)
	return has, err
}
