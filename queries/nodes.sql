-- name: InsertNode :execlastid
INSERT INTO belfry_nodes (name, role, version, started_at, seen_at, expires_at) VALUES (?, ?, ?, ?, ?, ?);

-- name: BeatNode :execrows
UPDATE belfry_nodes SET seen_at = ?, expires_at = ? WHERE id = ?;

-- name: ListNodes :many
SELECT * FROM belfry_nodes ORDER BY id;

-- name: DeleteNode :exec
DELETE FROM belfry_nodes WHERE id = ?;

-- name: DeleteSilentNode :execrows
DELETE FROM belfry_nodes WHERE id = ? AND expires_at <= ?;
