-- name: InsertNotification :exec
INSERT INTO belfry_notifications (kind, subject, message, path, failure_id, created_at) VALUES (?, ?, ?, ?, ?, ?);

-- name: ListNotifications :many
SELECT sqlc.embed(n), f.id AS parked_id, r.user_id AS read_by
FROM belfry_notifications n
LEFT JOIN belfry_failures f ON f.id = n.failure_id
LEFT JOIN belfry_reads r ON r.notification_id = n.id AND r.user_id = ?
WHERE n.id < ? ORDER BY n.id DESC LIMIT ?;

-- name: ListUnreadNotifications :many
SELECT n.id FROM belfry_notifications n
LEFT JOIN belfry_reads r ON r.notification_id = n.id AND r.user_id = ?
WHERE n.id > ? AND r.user_id IS NULL LIMIT ?;

-- name: GetReadThrough :one
SELECT read_through FROM belfry_readers WHERE user_id = ?;

-- name: SetReadThrough :exec
REPLACE INTO belfry_readers (user_id, read_through) VALUES (?, ?);

-- name: GetLastNotificationID :one
SELECT id FROM belfry_notifications WHERE id <= ? ORDER BY id DESC LIMIT 1;

-- name: MarkNotificationRead :exec
REPLACE INTO belfry_reads (notification_id, user_id) VALUES (?, ?);

-- name: ListOldReadNotifications :many
SELECT n.id FROM belfry_notifications n
WHERE n.created_at < ? AND (
  EXISTS (SELECT 1 FROM belfry_reads r WHERE r.notification_id = n.id) OR
  EXISTS (SELECT 1 FROM belfry_readers u WHERE u.read_through >= n.id))
ORDER BY n.id LIMIT ?;

-- name: DeleteNotifications :exec
DELETE FROM belfry_notifications WHERE id IN (sqlc.slice(ids));

-- name: DeleteReads :exec
DELETE FROM belfry_reads WHERE notification_id IN (sqlc.slice(ids));

-- name: DeleteReadsOfUser :exec
DELETE FROM belfry_reads WHERE user_id = ?;

-- name: DeleteReader :exec
DELETE FROM belfry_readers WHERE user_id = ?;
