-- name: InsertAuditEntry :exec
INSERT INTO belfry_audit (who, action, target, detail, created_at) VALUES (?, ?, ?, ?, ?);

-- name: ListAuditEntries :many
SELECT * FROM belfry_audit WHERE id < sqlc.arg(before_id) ORDER BY id DESC LIMIT ?;

-- name: ListAuditEntriesByAction :many
SELECT * FROM belfry_audit /*! FORCE INDEX (belfry_audit_action) */ WHERE action = ? AND id < sqlc.arg(before_id) ORDER BY id DESC LIMIT ?;

-- name: ListAuditEntriesByWho :many
SELECT * FROM belfry_audit /*! FORCE INDEX (belfry_audit_who) */
WHERE who = ? AND (action = sqlc.arg(action) OR sqlc.arg(action) = '') AND id < sqlc.arg(before_id)
ORDER BY id DESC LIMIT ?;

-- name: ListAuditEntriesByTarget :many
SELECT * FROM belfry_audit /*! FORCE INDEX (belfry_audit_target) */
WHERE target = ? AND (who = sqlc.arg(who) OR sqlc.arg(who) = '')
  AND (action = sqlc.arg(action) OR sqlc.arg(action) = '') AND id < sqlc.arg(before_id)
ORDER BY id DESC LIMIT ?;

-- name: ListAuditAuthors :many
SELECT DISTINCT who FROM belfry_audit ORDER BY who;
