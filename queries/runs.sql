-- name: InsertRun :execlastid
INSERT INTO belfry_runs (task, trigger_kind, who, node_id, node_name, business_date, params, forced,
  started_at, ended_at, status, reason, message, result, warning, retry_items)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, '', ?, ?);

-- name: ExtendSkipStreak :exec
UPDATE belfry_runs SET streak = streak + 1, ended_at = ?, message = ? WHERE id = ?;

-- name: EndRun :execrows
UPDATE belfry_runs
SET ended_at = ?, status = ?, reason = ?, message = ?, code = ?, result = ?, warning = ?, failed_items = ?, unfinished = ?,
  retry_at = ?, cpu_micros = ?, max_rss_bytes = ?
WHERE id = ? AND status = 'running';

-- name: SetTriedItems :exec
UPDATE belfry_runs SET tried_items = ? WHERE id = ?;

-- name: AskToCancelRun :execrows
UPDATE belfry_runs SET cancelled_by = ? WHERE id = ? AND status = 'running';

-- name: GetRun :one
SELECT * FROM belfry_runs WHERE id = ?;

-- name: ListRuns :many
SELECT * FROM belfry_runs WHERE id < ? ORDER BY id DESC LIMIT ?;

-- name: ListRunsByTask :many
SELECT * FROM belfry_runs /*! FORCE INDEX (belfry_runs_task) */ WHERE task = ? AND id < ? ORDER BY id DESC LIMIT ?;

-- name: ListRunsByStatus :many
SELECT * FROM belfry_runs /*! FORCE INDEX (belfry_runs_status) */ WHERE status = ? AND id < ? ORDER BY id DESC LIMIT ?;

-- name: ListRunsByTaskAndStatus :many
SELECT * FROM belfry_runs /*! FORCE INDEX (belfry_runs_task_status) */ WHERE task = ? AND status = ? AND id < ? ORDER BY id DESC LIMIT ?;

-- name: ListRunningWithNodes :many
SELECT sqlc.embed(r), n.id AS live_node FROM belfry_runs r LEFT JOIN belfry_nodes n ON n.id = r.node_id
WHERE r.status = 'running';

-- name: ListOldestRuns :many
SELECT id, started_at, ended_at, tried_items FROM belfry_runs WHERE id > ? ORDER BY id LIMIT ?;

-- name: DeleteRuns :exec
DELETE FROM belfry_runs WHERE id IN (sqlc.slice(ids));

-- name: DeleteRunOutputs :exec
DELETE FROM belfry_run_outputs WHERE run_id IN (sqlc.slice(ids));

-- name: DeleteRunItems :exec
DELETE FROM belfry_run_items WHERE run_id IN (sqlc.slice(ids));

-- name: SaveRunOutput :exec
REPLACE INTO belfry_run_outputs (run_id, output) VALUES (?, ?);

-- name: GetRunOutput :one
SELECT output FROM belfry_run_outputs WHERE run_id = ?;

-- name: ListRunItems :many
SELECT i.seq, i.item_id, i.status, i.code, i.message, f.id AS failure_id
FROM belfry_run_items i
JOIN belfry_runs r ON r.id = i.run_id
LEFT JOIN belfry_failures f ON f.queue = r.task AND f.item_id = i.item_id
WHERE i.run_id = ? AND i.seq > ? ORDER BY i.seq LIMIT ?;

-- name: AddToRunHour :execrows
UPDATE belfry_run_hours SET total = total + 1 WHERE hour = ? AND task = ? AND status = ?;

-- name: InsertRunHour :exec
INSERT INTO belfry_run_hours (hour, task, status, total) VALUES (?, ?, ?, 1);

-- name: ListRunHours :many
SELECT * FROM belfry_run_hours WHERE hour >= ?;

-- name: DeleteOldRunHours :exec
DELETE FROM belfry_run_hours WHERE hour < ?;

-- name: InsertRunSettings :exec
INSERT INTO belfry_run_settings (run_id, alert_after, dated) VALUES (?, ?, ?);

-- name: GetRunSettings :one
SELECT * FROM belfry_run_settings WHERE run_id = ?;

-- name: DeleteRunSettings :exec
DELETE FROM belfry_run_settings WHERE run_id IN (sqlc.slice(ids));

-- AskToStopAfterRun also marks a run that has ended, so that no later day of its request starts.
-- name: AskToStopAfterRun :exec
UPDATE belfry_runs SET cancelled_by = ? WHERE id = ?;
