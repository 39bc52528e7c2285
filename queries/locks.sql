-- name: InsertLock :exec
INSERT INTO belfry_locks (name, token, node_id, node_name, holder, task, acquired_at, expires_at)
VALUES (?, ?, ?, ?, ?, ?, ?, ?);

-- name: GetLock :one
SELECT * FROM belfry_locks WHERE name = ?;

-- name: ListLocks :many
SELECT * FROM belfry_locks ORDER BY name;

-- name: RenewLock :execrows
UPDATE belfry_locks SET expires_at = ? WHERE name = ? AND token = ?;

-- name: DeleteLock :execrows
DELETE FROM belfry_locks WHERE name = ? AND token = ?;

-- name: DeleteExpiredLock :execrows
DELETE FROM belfry_locks WHERE name = ? AND expires_at <= ?;

-- name: ListLocksWithNodes :many
SELECT sqlc.embed(l), n.id AS live_node FROM belfry_locks l LEFT JOIN belfry_nodes n ON n.id = l.node_id;

-- name: GetGuard :one
SELECT * FROM belfry_guards WHERE task = ?;

-- name: ListGuards :many
SELECT * FROM belfry_guards WHERE expires_at > ? ORDER BY task;

-- name: SaveGuard :exec
REPLACE INTO belfry_guards (task, run_id, started_at, expires_at) VALUES (?, ?, ?, ?);

-- name: DeleteGuard :exec
DELETE FROM belfry_guards WHERE task = ?;

-- name: DeleteGuardOfRun :exec
DELETE FROM belfry_guards WHERE task = ? AND run_id = ?;

-- name: DeleteGuardSince :execrows
DELETE FROM belfry_guards WHERE task = ? AND started_at = ?;
