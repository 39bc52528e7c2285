-- name: InsertNotification :execlastid
INSERT INTO belfry_notifications (kind, subject, message, path, failure_id, created_at) VALUES (?, ?, ?, ?, ?, ?);

-- name: ListNotifications :many
SELECT sqlc.embed(n), r.user_id AS read_by
FROM belfry_notifications n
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
AND NOT EXISTS (
  SELECT 1 FROM belfry_users
  WHERE NOT EXISTS (SELECT 1 FROM belfry_reads r WHERE r.notification_id = n.id AND r.user_id = belfry_users.id)
  AND NOT EXISTS (SELECT 1 FROM belfry_readers u WHERE u.user_id = belfry_users.id AND u.read_through >= n.id))
ORDER BY n.id LIMIT ?;

-- name: DeleteNotifications :exec
DELETE FROM belfry_notifications WHERE id IN (sqlc.slice(ids));

-- name: DeleteReads :exec
DELETE FROM belfry_reads WHERE notification_id IN (sqlc.slice(ids));

-- name: DeleteReadsOfUser :exec
DELETE FROM belfry_reads WHERE user_id = ?;

-- name: DeleteReader :exec
DELETE FROM belfry_readers WHERE user_id = ?;

-- name: SetNotificationPath :exec
UPDATE belfry_notifications SET path = ? WHERE id = ?;

-- name: ListNotificationItems :many
SELECT i.failure_id FROM belfry_notification_items i JOIN belfry_failures f ON f.id = i.failure_id
WHERE i.notification_id = ? AND i.failure_id < ? ORDER BY i.failure_id DESC LIMIT ?;

-- name: DeleteNotificationItems :exec
DELETE FROM belfry_notification_items WHERE notification_id IN (sqlc.slice(ids));

-- name: ListNotificationsWithItemsAmong :many
SELECT n.id FROM belfry_notifications n WHERE n.id IN (sqlc.slice(ids)) AND EXISTS (
  SELECT 1 FROM belfry_notification_items i JOIN belfry_failures f ON f.id = i.failure_id WHERE i.notification_id = n.id);

-- name: ListRunIDsAmong :many
SELECT id FROM belfry_runs WHERE id IN (sqlc.slice(ids));

-- name: ListJobIDsAmong :many
SELECT id FROM belfry_jobs WHERE id IN (sqlc.slice(ids));

-- name: ListFailureIDsAmong :many
SELECT id FROM belfry_failures WHERE id IN (sqlc.slice(ids));
