-- name: InsertRetry :execlastid
INSERT INTO belfry_retries (queue, run_date, run_params, who, request_key, node_id, run_id, starts, created_at, updated_at)
VALUES (?, ?, ?, ?, ?, ?, 0, 0, ?, ?);

-- name: FindOpenRetry :one
SELECT id FROM belfry_retries WHERE request_key = ? AND queue = ? AND run_date = ? AND run_params = ?;

-- name: TouchOpenRetry :execrows
UPDATE belfry_retries SET node_id = ?, updated_at = ? WHERE id = ? AND request_key = ?;

-- name: ListOpenRetries :many
SELECT * FROM belfry_retries WHERE request_key = ? ORDER BY queue, run_date, id;

-- name: ListUnstartedRetries :many
SELECT sqlc.embed(r), n.id AS live_node
FROM belfry_retries r LEFT JOIN belfry_nodes n ON n.id = r.node_id
WHERE r.run_id = 0 ORDER BY r.id;

-- name: ListWaitingRetries :many
SELECT r.* FROM belfry_retries r
WHERE r.run_id = 0 AND r.request_key = '' AND (r.queue = sqlc.arg(queue) OR sqlc.arg(queue) = '')
  AND EXISTS (SELECT 1 FROM belfry_retry_items i WHERE i.retry_id = r.id)
ORDER BY r.id LIMIT ?;

-- name: ClaimRetry :execrows
UPDATE belfry_retries SET request_key = '', node_id = sqlc.arg(node_id), updated_at = ?
WHERE id = ? AND run_id = 0 AND node_id = sqlc.arg(old_node_id);

-- name: GetRetry :one
SELECT * FROM belfry_retries WHERE id = ?;

-- name: GetRetryOfRun :one
SELECT * FROM belfry_retries WHERE run_id = ?;

-- name: CountWaitingRetry :one
SELECT COUNT(*) FROM belfry_retries r
WHERE r.id = ? AND r.run_id = 0 AND EXISTS (SELECT 1 FROM belfry_retry_items i WHERE i.retry_id = r.id);

-- name: StartRetry :exec
UPDATE belfry_retries SET run_id = ?, starts = starts + 1 WHERE id = ?;

-- name: ReleaseRetry :exec
UPDATE belfry_retries SET run_id = 0, node_id = 0 WHERE id = ?;

-- name: ReleaseWaitingRetry :exec
UPDATE belfry_retries SET node_id = 0 WHERE id = ? AND run_id = 0;

-- name: DeleteRetry :exec
DELETE FROM belfry_retries WHERE id = ?;

-- name: SaveRetryItem :exec
REPLACE INTO belfry_retry_items (failure_id, retry_id) VALUES (?, ?);

-- name: GetRetryOfItem :one
SELECT retry_id FROM belfry_retry_items WHERE failure_id = ?;

-- name: ListItemsInRetries :many
SELECT failure_id FROM belfry_retry_items WHERE failure_id IN (sqlc.slice(ids));

-- name: ListItemsOfRetry :many
SELECT f.item_id FROM belfry_retry_items i JOIN belfry_failures f ON f.id = i.failure_id WHERE i.retry_id = ?;

-- name: CountItemsOfRetry :one
SELECT COUNT(*) FROM belfry_retry_items WHERE retry_id = ?;

-- name: DeleteRetryItem :exec
DELETE FROM belfry_retry_items WHERE failure_id = ?;

-- name: DeleteItemsOfRetry :exec
DELETE FROM belfry_retry_items WHERE retry_id = ?;
