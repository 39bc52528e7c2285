-- name: InsertTask :exec
INSERT INTO belfry_tasks (name, first_seen_at) VALUES (?, ?);

-- name: GetTask :one
SELECT * FROM belfry_tasks WHERE name = ?;

-- name: ListTasks :many
SELECT * FROM belfry_tasks;

-- LockTask makes transactions on one task's history take turns.
-- name: LockTask :exec
UPDATE belfry_tasks SET paused = paused WHERE name = ?;

-- name: SetTaskPaused :exec
UPDATE belfry_tasks SET paused = ? WHERE name = ?;

-- name: NoteTaskOK :exec
UPDATE belfry_tasks SET failures = 0, last_ok_at = ? WHERE name = ?;

-- name: NoteTaskFailed :exec
UPDATE belfry_tasks SET failures = failures + 1 WHERE name = ?;
