-- name: LockAndGetTask :one
SELECT * FROM belfry_tasks WHERE name = ? /*! FOR UPDATE */;

-- name: ListRenamedTasks :many
SELECT * FROM belfry_tasks WHERE renamed_to <> '';

-- name: SetTaskRenamedTo :exec
UPDATE belfry_tasks SET renamed_to = ? WHERE name = ?;

-- ClearTask leaves a row as it is when a task is first seen.
-- name: ClearTask :exec
UPDATE belfry_tasks
SET paused = ?, renamed_to = ?, carried_over = ?, first_seen_at = ?, watched_since = ?, last_run_at = ?, last_ok_at = NULL,
  failures = 0, alerted = '', missed = FALSE,
  runs_ok = 0, runs_skipped = 0, runs_failed = 0, runs_cancelled = 0, run_micros = 0, last_micros = 0
WHERE name = ?;

-- name: SaveMergedTask :exec
UPDATE belfry_tasks
SET paused = ?, first_seen_at = ?, watched_since = ?, last_run_at = ?, last_ok_at = ?, failures = ?, alerted = ?, missed = ?,
  runs_ok = ?, runs_skipped = ?, runs_failed = ?, runs_cancelled = ?, run_micros = ?, last_micros = ?
WHERE name = ?;

-- name: ListEndedRunIDsOfTask :many
SELECT id FROM belfry_runs /*! FORCE INDEX (belfry_runs_task) */ WHERE task = ? AND status <> 'running' ORDER BY id DESC LIMIT ?;

-- name: SetTaskOfRuns :exec
UPDATE belfry_runs SET task = ? WHERE id IN (sqlc.slice(ids));

-- name: ListSharedRunHours :many
SELECT a.hour, a.status, a.total FROM belfry_run_hours a
JOIN belfry_run_hours b ON b.hour = a.hour AND b.status = a.status
WHERE a.task = sqlc.arg(old_name) AND b.task = sqlc.arg(new_name);

-- name: AddRunsToHour :exec
UPDATE belfry_run_hours SET total = total + sqlc.arg(more) WHERE hour = ? AND task = ? AND status = ?;

-- name: ListDatesDoneOnlyBefore :many
SELECT a.business_date FROM belfry_dates a JOIN belfry_dates b ON b.business_date = a.business_date
WHERE a.task = sqlc.arg(old_name) AND b.task = sqlc.arg(new_name) AND a.done AND NOT b.done;

-- name: MarkDateDone :exec
UPDATE belfry_dates SET done = TRUE WHERE task = ? AND business_date = ?;

-- name: ListSharedFailures :many
SELECT a.id FROM belfry_failures a JOIN belfry_failures b ON b.item_id = a.item_id
WHERE a.queue = sqlc.arg(old_name) AND b.queue = sqlc.arg(new_name);

-- name: CountCausesOfQueue :one
SELECT COUNT(*) FROM belfry_causes WHERE queue = ?;

-- name: RecountCausesOfQueue :exec
INSERT INTO belfry_causes (queue, state, cause, total, example)
SELECT f.queue, f.state, f.cause, COUNT(*), MAX(f.last_error) FROM belfry_failures f WHERE f.queue = ?
GROUP BY f.queue, f.state, f.cause;

-- name: ReleaseRetriesOfQueue :exec
UPDATE belfry_retries SET node_id = 0 WHERE queue = ? AND run_id = 0 AND request_key = '';

-- name: LockSchedule :one
SELECT * FROM belfry_schedules WHERE kind = ? AND name = ? /*! FOR UPDATE */;

-- name: SetJobTypeName :exec
UPDATE belfry_job_types SET name = ?, key_name = ?, paused = ? WHERE id = ?;

-- name: LeaveJobTypeAsFormerName :exec
UPDATE belfry_job_types SET name = ?, renamed_to = ?, paused = TRUE, defined = TRUE, service = '', in_streak = FALSE WHERE id = ?;

-- name: ReuseJobTypeName :exec
UPDATE belfry_job_types SET renamed_to = '', paused = FALSE WHERE id = ?;

-- name: ListRenamedJobTypes :many
SELECT * FROM belfry_job_types WHERE renamed_to <> '';

-- MoveJobs leaves each job the name in its idempotency key.
-- name: MoveJobs :exec
UPDATE belfry_jobs SET type_id = ?, key_name = CASE key_name WHEN '' THEN sqlc.arg(key_name) ELSE key_name END
WHERE id IN (sqlc.slice(ids));

-- name: MoveJobEnds :exec
UPDATE belfry_job_ends SET type_id = sqlc.arg(new_type_id)
WHERE type_id = sqlc.arg(old_type_id) AND status = ? AND job_id IN (sqlc.slice(ids));
