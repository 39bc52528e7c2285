-- name: GetControl :one
SELECT * FROM belfry_control WHERE id = 1;

-- name: LockControl :one
SELECT * FROM belfry_control WHERE id = 1 /*! FOR UPDATE */;

-- name: SaveControl :exec
UPDATE belfry_control SET revision = ?, environment = ?, held = ?, held_since = ?, held_until = ?, held_by = ?, hold_reason = ?
WHERE id = 1;

-- name: SavePauseEnd :exec
REPLACE INTO belfry_pause_ends (kind, name, ends_at) VALUES (?, ?, ?);

-- name: ListPauseEnds :many
SELECT * FROM belfry_pause_ends;

-- name: DeletePauseEnd :exec
DELETE FROM belfry_pause_ends WHERE kind = ? AND name = ?;

-- name: DeleteDuePauseEnd :execrows
DELETE FROM belfry_pause_ends WHERE kind = ? AND name = ? AND ends_at <= ?;

-- name: AskToReload :exec
UPDATE belfry_control SET reloads = reloads + 1, reload_at = ? WHERE id = 1;

-- name: SaveReload :exec
REPLACE INTO belfry_reloads (node_id, number, refused, message) VALUES (?, ?, ?, ?);

-- name: ListReloads :many
SELECT * FROM belfry_reloads WHERE number >= ?;

-- name: DeleteReloadsOfGoneNodes :exec
DELETE FROM belfry_reloads WHERE node_id NOT IN (SELECT id FROM belfry_nodes);
