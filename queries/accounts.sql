-- name: InsertUser :exec
INSERT INTO belfry_users (name, role, password_hash, created_at) VALUES (?, ?, ?, ?);

-- name: GetUser :one
SELECT * FROM belfry_users WHERE name = ?;

-- name: ListUsers :many
SELECT * FROM belfry_users ORDER BY name;

-- name: CountAdmins :one
SELECT COUNT(*) FROM belfry_users WHERE role = 'admin';

-- name: LockAdmins :exec
-- Changes nothing: it takes the rows' locks in a way that both engines accept.
UPDATE belfry_users SET role = 'admin' WHERE role = 'admin';

-- name: SetUserPassword :execrows
UPDATE belfry_users SET password_hash = ?, password_version = password_version + 1 WHERE name = ? AND password_hash <> '';

-- name: ReplaceUserPassword :execrows
UPDATE belfry_users SET password_hash = ?, password_version = password_version + 1 WHERE id = ? AND password_version = ?;

-- name: SetUserRole :exec
UPDATE belfry_users SET role = ? WHERE id = ?;

-- name: DeleteUser :exec
DELETE FROM belfry_users WHERE id = ?;

-- name: InsertSession :exec
INSERT INTO belfry_sessions (token_hash, user_id, password_version, expires_at) VALUES (?, ?, ?, ?);

-- name: GetSessionUser :one
SELECT u.*
FROM belfry_sessions s
JOIN belfry_users u ON u.id = s.user_id AND u.password_version = s.password_version
WHERE s.token_hash = ? AND s.expires_at > sqlc.arg(now);

-- name: DeleteUserSessions :exec
DELETE FROM belfry_sessions WHERE user_id = ?;

-- name: DeleteExpiredSessions :execrows
DELETE FROM belfry_sessions WHERE expires_at <= sqlc.arg(now);

-- name: InsertKey :exec
INSERT INTO belfry_keys (name, secret) VALUES (?, ?);

-- name: GetKey :one
SELECT secret FROM belfry_keys WHERE name = ?;
