-- name: GetQueueTrouble :one
SELECT * FROM belfry_queue_troubles WHERE kind = ? AND name = ?;

-- name: ListQueueTroubles :many
SELECT * FROM belfry_queue_troubles WHERE kind = ? ORDER BY name;

-- name: SaveQueueTrouble :exec
REPLACE INTO belfry_queue_troubles (kind, name, failures, last_error, failing_since, backlog_since, updated_at)
VALUES (?, ?, ?, ?, ?, ?, ?);

-- name: DeleteQueueTrouble :exec
DELETE FROM belfry_queue_troubles WHERE kind = ? AND name = ?;

-- name: DeleteOldQueueTroubles :exec
DELETE FROM belfry_queue_troubles WHERE kind = ? AND updated_at < ? AND backlog_since IS NULL;

-- name: SetJobTypeInStreak :exec
UPDATE belfry_job_types SET in_streak = ? WHERE id = ?;

-- name: SetJobTypeAlertWait :exec
UPDATE belfry_job_types SET alert_wait = ? WHERE id = ?;

-- name: NoteJobTypeResumed :exec
UPDATE belfry_job_types SET resumed_at = ? WHERE name = ? AND paused;

-- name: MarkNodeServing :exec
UPDATE belfry_nodes SET serving = TRUE WHERE id = ?;
