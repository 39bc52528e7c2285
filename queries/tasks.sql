-- name: InsertTask :exec
INSERT INTO belfry_tasks (name, first_seen_at, watched_since, last_run_at) VALUES (?, ?, ?, ?);

-- name: GetTask :one
SELECT * FROM belfry_tasks WHERE name = ?;

-- name: ListTasks :many
SELECT * FROM belfry_tasks;

-- LockTask makes transactions on one task's history take turns.
-- name: LockTask :exec
UPDATE belfry_tasks SET paused = paused WHERE name = ?;

-- name: SetTaskPaused :exec
UPDATE belfry_tasks SET paused = sqlc.arg(paused), watched_since = ?, missed = FALSE WHERE name = ? AND paused <> sqlc.arg(paused);

-- name: SaveTaskStreak :exec
UPDATE belfry_tasks SET failures = ?, alerted = ?, last_ok_at = ? WHERE name = ?;

-- name: NoteTaskRan :exec
UPDATE belfry_tasks SET last_run_at = ?, missed = FALSE WHERE name = ?;

-- name: NoteTaskMissed :execrows
UPDATE belfry_tasks SET missed = TRUE, alerted = CASE alerted WHEN '' THEN 'CRON_TASK_MISSED' ELSE alerted END
WHERE name = ? AND last_run_at = ? AND NOT missed;
