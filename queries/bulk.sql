-- name: InsertBulkAction :execlastid
INSERT INTO belfry_bulk_actions (state, who, request, progress, node_id, entry_id, updated_at)
VALUES ('counting', ?, ?, '{}', 0, 0, ?);

-- name: InsertBulkBatch :exec
INSERT INTO belfry_bulk_batches (action_id, number, status, ids) VALUES (?, ?, ?, ?);

-- name: MarkBulkActionCounted :exec
UPDATE belfry_bulk_actions SET state = 'counted', progress = ? WHERE id = ?;

-- name: StartBulkAction :execrows
UPDATE belfry_bulk_actions SET state = 'running', who = ?, node_id = ?, updated_at = ? WHERE id = ? AND state = 'counted';

-- name: HandOverBulkAction :execrows
UPDATE belfry_bulk_actions SET node_id = sqlc.arg(to_node_id), updated_at = ?
WHERE id = ? AND state = 'running' AND node_id = sqlc.arg(from_node_id);

-- name: SaveBulkAction :exec
UPDATE belfry_bulk_actions SET state = ?, progress = ?, entry_id = ? WHERE id = ?;

-- name: GetBulkAction :one
SELECT * FROM belfry_bulk_actions WHERE id = ?;

-- name: ListRunningBulkActions :many
SELECT * FROM belfry_bulk_actions WHERE state = 'running' ORDER BY id;

-- name: GetNextBulkBatch :one
SELECT * FROM belfry_bulk_batches WHERE action_id = ? AND number > ? ORDER BY number LIMIT 1;

-- name: DeleteBulkBatch :execrows
DELETE FROM belfry_bulk_batches WHERE action_id = ? AND number = ?;

-- name: DeleteBulkBatches :exec
DELETE FROM belfry_bulk_batches WHERE action_id = ?;

-- name: ListOldBulkActions :many
SELECT id FROM belfry_bulk_actions WHERE state IN ('counting', 'counted', 'ended') AND updated_at < ? LIMIT ?;

-- name: DeleteOldBulkAction :execrows
DELETE FROM belfry_bulk_actions WHERE id = ? AND state <> 'running' AND updated_at < ?;
