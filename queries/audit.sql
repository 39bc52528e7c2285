-- name: InsertAuditEntry :exec
INSERT INTO belfry_audit (who, action, target, detail, created_at) VALUES (?, ?, ?, ?, ?);

-- name: ListAuditEntries :many
SELECT * FROM belfry_audit WHERE id < sqlc.arg(before_id) ORDER BY id DESC LIMIT ?;
