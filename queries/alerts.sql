-- name: CountAlertsOn :one
SELECT COUNT(*) FROM belfry_alerts;

-- name: TurnAlertsOn :exec
INSERT INTO belfry_alerts (id) VALUES (1);

-- name: LockAlerts :exec
UPDATE belfry_alerts SET id = id WHERE id = 1;

-- name: ListUnalerted :many
SELECT * FROM belfry_notifications WHERE alerted = FALSE ORDER BY id LIMIT ?;

-- name: MarkAlerted :exec
UPDATE belfry_notifications SET alerted = TRUE WHERE id = ?;

-- name: MarkAlertedThrough :exec
UPDATE belfry_notifications SET alerted = TRUE WHERE alerted = FALSE AND created_at <= ?;

-- name: GetAlertWindow :one
SELECT * FROM belfry_alert_windows WHERE kind = ? AND subject = ?;

-- name: SaveAlertWindow :exec
REPLACE INTO belfry_alert_windows (kind, subject, ends_at, held, message, path, last_at) VALUES (?, ?, ?, ?, ?, ?, ?);

-- name: ListEndedAlertWindows :many
SELECT * FROM belfry_alert_windows WHERE ends_at <= ? ORDER BY last_at;

-- name: DeleteEndedAlertWindows :exec
DELETE FROM belfry_alert_windows WHERE ends_at <= ?;
