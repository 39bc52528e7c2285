-- ListLiveNodes names only columns that every release has.
-- name: ListLiveNodes :many
SELECT name, role, expires_at FROM belfry_nodes WHERE expires_at > ? ORDER BY id;
