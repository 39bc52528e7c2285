-- LockPool also adds the row.
-- name: LockPool :exec
REPLACE INTO belfry_pools (name) VALUES (?);

-- name: SavePoolReport :exec
REPLACE INTO belfry_pool_reports (pool, node_id, node_name, node_role, size, workers, last_error, down_since, seen_at)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: ListPoolReports :many
SELECT sqlc.embed(r), n.id AS live_node
FROM belfry_pool_reports r LEFT JOIN belfry_nodes n ON n.id = r.node_id
WHERE n.id IS NOT NULL OR r.down_since IS NOT NULL ORDER BY r.pool, r.node_id;

-- name: ListDownReportsOfPool :many
SELECT sqlc.embed(r), n.id AS live_node
FROM belfry_pool_reports r LEFT JOIN belfry_nodes n ON n.id = r.node_id
WHERE r.pool = ? AND r.down_since IS NOT NULL ORDER BY r.node_id;

-- name: DeletePoolReport :exec
DELETE FROM belfry_pool_reports WHERE pool = ? AND node_id = ?;

-- name: DeleteOldPoolReports :exec
DELETE FROM belfry_pool_reports
WHERE seen_at < sqlc.arg(down_before) OR (down_since IS NULL AND seen_at < sqlc.arg(up_before));
