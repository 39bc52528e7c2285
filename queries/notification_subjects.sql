-- name: GetNextNotificationSubject :one
SELECT subject FROM belfry_notifications WHERE subject > ? ORDER BY subject LIMIT 1;

-- name: ListNotificationsOfSubject :many
SELECT * FROM belfry_notifications /*! FORCE INDEX (belfry_notifications_subject) */
WHERE subject = ? AND id < ? AND kind IN (sqlc.slice(kinds)) ORDER BY id DESC LIMIT ?;
