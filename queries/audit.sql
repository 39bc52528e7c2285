-- name: InsertAuditEntry :execlastid
INSERT INTO belfry_audit (who, action, target, detail, created_at) VALUES (?, ?, ?, ?, ?);

-- name: ListAuditEntries :many
SELECT * FROM belfry_audit WHERE id < sqlc.arg(before_id) ORDER BY id DESC LIMIT ?;

-- name: ListAuditEntriesByAction :many
SELECT * FROM belfry_audit /*! FORCE INDEX (belfry_audit_action) */
WHERE action = ? AND id < sqlc.arg(before_id) ORDER BY id DESC LIMIT ?;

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

-- name: ListAuditEntriesByName :many
SELECT a.* FROM belfry_audit_names n /*! FORCE INDEX (belfry_audit_names_name) */
JOIN belfry_audit a ON a.id = n.entry_id
WHERE n.name = ? AND (a.who = sqlc.arg(who) OR sqlc.arg(who) = '')
  AND (a.action = sqlc.arg(action) OR sqlc.arg(action) = '') AND n.entry_id < sqlc.arg(before_id)
ORDER BY n.entry_id DESC LIMIT ?;

-- name: GetAuditEntry :one
SELECT * FROM belfry_audit WHERE id = ?;

-- name: SetAuditDetail :exec
UPDATE belfry_audit SET detail = ? WHERE id = ?;

-- name: SaveAuditDetails :exec
REPLACE INTO belfry_audit_details (entry_id, details) VALUES (?, ?);

-- name: GetAuditDetails :many
SELECT * FROM belfry_audit_details WHERE entry_id IN (sqlc.slice(ids));

-- name: ListAuditRecords :many
SELECT * FROM belfry_audit_names WHERE entry_id = ? AND record_id > ? ORDER BY record_id LIMIT ?;

-- name: ListAuditRecordsAmong :many
SELECT record_id FROM belfry_audit_names WHERE entry_id = ? AND record_id IN (sqlc.slice(ids));
