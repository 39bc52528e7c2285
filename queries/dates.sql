-- name: GetDate :one
SELECT * FROM belfry_dates WHERE task = ? AND business_date = ?;

-- name: ListDates :many
SELECT * FROM belfry_dates WHERE task = ? AND business_date >= sqlc.arg(from_date) AND business_date <= sqlc.arg(to_date);

-- name: StartDate :execrows
UPDATE belfry_dates SET status = 'running', run_id = ? WHERE task = ? AND business_date = ?;

-- name: InsertDate :exec
INSERT INTO belfry_dates (run_id, task, business_date, status, done) VALUES (?, ?, ?, 'running', FALSE);

-- name: EndDate :exec
UPDATE belfry_dates SET status = ?, done = ? WHERE task = ? AND business_date = ?;

-- name: InsertBackfill :execlastid
INSERT INTO belfry_backfills (task, first_date, last_date, total, days, params, forced, who, run_id, lock_token)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: SaveBackfill :exec
UPDATE belfry_backfills SET days = ?, run_id = ?, lock_token = ? WHERE id = ?;

-- name: DeleteBackfill :execrows
DELETE FROM belfry_backfills WHERE id = ?;

-- name: GetBackfill :one
SELECT * FROM belfry_backfills WHERE id = ?;

-- name: ListBackfillsOfTask :many
SELECT * FROM belfry_backfills WHERE task = ? ORDER BY id;

-- name: ListBackfills :many
SELECT sqlc.embed(b), l.name AS held_lock, r.status, r.message, r.cancelled_by FROM belfry_backfills b
LEFT JOIN belfry_locks l ON l.token = b.lock_token
LEFT JOIN belfry_runs r ON r.id = b.run_id
ORDER BY b.id;

-- ListFailedDatesSince returns the dates that are not done and whose last run failed since a time, oldest first.
-- name: ListFailedDatesSince :many
SELECT d.business_date FROM belfry_dates d JOIN belfry_runs r ON r.id = d.run_id
WHERE d.task = ? AND NOT d.done AND d.status = 'failed' AND r.started_at >= ?
ORDER BY d.business_date;
