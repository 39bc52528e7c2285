-- name: InsertNode :execlastid
INSERT INTO belfry_nodes (name, role, version, link, started_at, seen_at, expires_at) VALUES (?, ?, ?, ?, ?, ?, ?);

-- name: BeatNode :execrows
UPDATE belfry_nodes SET seen_at = ?, expires_at = ? WHERE id = ?;

-- name: ListNodes :many
SELECT * FROM belfry_nodes ORDER BY id;

-- name: CountNodesOnOtherLinks :one
SELECT COUNT(*) FROM belfry_nodes WHERE link <> ?;

-- name: DeleteNode :exec
DELETE FROM belfry_nodes WHERE id = ?;

-- name: DeleteSilentNode :execrows
DELETE FROM belfry_nodes WHERE id = ? AND expires_at <= ?;

-- name: SaveLostNode :exec
REPLACE INTO belfry_lost_nodes (node_id, name, role, version, started_at, seen_at, lost_at) VALUES (?, ?, ?, ?, ?, ?, ?);

-- name: ListLostNodes :many
SELECT * FROM belfry_lost_nodes WHERE lost_at > ? ORDER BY lost_at DESC, node_id DESC LIMIT ?;

-- name: DeleteOldLostNodes :exec
DELETE FROM belfry_lost_nodes WHERE lost_at <= ?;
