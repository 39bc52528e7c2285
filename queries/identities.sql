-- name: InsertIdentity :exec
INSERT INTO belfry_identities (user_id, digest) SELECT id, sqlc.arg(digest) FROM belfry_users WHERE name = sqlc.arg(name);

-- name: GetUserOfIdentity :one
SELECT u.* FROM belfry_identities i JOIN belfry_users u ON u.id = i.user_id WHERE i.digest = ?;

-- name: DeleteIdentity :exec
DELETE FROM belfry_identities WHERE user_id = ?;
