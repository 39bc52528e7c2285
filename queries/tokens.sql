-- name: InsertToken :exec
INSERT INTO belfry_tokens (name, secret_hash, abilities, pattern, created_by, created_at, expires_at) VALUES (?, ?, ?, ?, ?, ?, ?);

-- name: GetTokenOfSecret :one
SELECT * FROM belfry_tokens WHERE secret_hash = ?;

-- name: ListTokens :many
SELECT * FROM belfry_tokens ORDER BY name;

-- name: NoteTokenUsed :exec
UPDATE belfry_tokens SET last_used_at = ? WHERE id = ?;

-- name: DeleteToken :execrows
DELETE FROM belfry_tokens WHERE name = ?;
