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

-- name: CountTaskSkip :exec
UPDATE belfry_tasks SET runs_skipped = runs_skipped + 1 WHERE name = ?;

-- name: CountTaskRun :exec
UPDATE belfry_tasks
SET runs_ok = runs_ok + sqlc.arg(ok), runs_failed = runs_failed + sqlc.arg(failed), runs_cancelled = runs_cancelled + sqlc.arg(cancelled),
  run_micros = run_micros + sqlc.arg(micros), last_micros = sqlc.arg(last_micros)
WHERE name = ?;
