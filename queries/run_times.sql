-- name: ListRunsByID :many
SELECT * FROM belfry_runs WHERE id IN (sqlc.slice(ids));

-- name: ListRunTimes :many
SELECT started_at, ended_at FROM belfry_runs WHERE id IN (sqlc.slice(ids));

-- GetStartAtOrBefore falls back on an earlier run, since retention may have removed the one asked for.
-- name: GetStartAtOrBefore :one
SELECT started_at FROM belfry_runs WHERE id <= ? ORDER BY id DESC LIMIT 1;

-- name: SetRunWait :exec
UPDATE belfry_runs SET waited_since = ?, waited_for = ? WHERE id = ?;

-- name: InsertLongRun :exec
REPLACE INTO belfry_long_runs (day, run_id) VALUES (?, ?);

-- name: DeleteOldLongRuns :exec
DELETE FROM belfry_long_runs WHERE day < ?;

-- The next three queries have the same columns: what the timeline draws of a run.
-- name: ListLongRunMarks :many
SELECT r.id, r.task, r.status, r.reason, r.started_at, r.ended_at, r.streak, r.failed_items, r.waited_since, r.waited_for
FROM belfry_long_runs l CROSS JOIN belfry_runs r /*! FORCE INDEX (PRIMARY) */
WHERE l.day >= sqlc.arg(first_day) AND l.day <= sqlc.arg(last_day) AND r.id = l.run_id
ORDER BY l.day DESC, l.run_id DESC LIMIT ?;

-- name: ListRunningMarks :many
SELECT id, task, status, reason, started_at, ended_at, streak, failed_items, waited_since, waited_for
FROM belfry_runs /*! FORCE INDEX (belfry_runs_status) */ WHERE status = 'running';

-- ListEndedRunMarks has no order, so that it stops at its limit.
-- name: ListEndedRunMarks :many
SELECT id, task, status, reason, started_at, ended_at, streak, failed_items, waited_since, waited_for
FROM belfry_runs /*! FORCE INDEX (belfry_runs_task_time) */
WHERE task = ? AND trigger_kind IN (sqlc.slice(triggers)) AND status IN (sqlc.slice(statuses)) AND status <> 'running'
  AND started_at >= sqlc.arg(first_start) AND started_at < sqlc.arg(end_start)
LIMIT ?;

-- name: SumRunHours :many
SELECT task, status, CAST(SUM(total) AS SIGNED) AS total FROM belfry_run_hours
WHERE hour >= sqlc.arg(first_hour) AND hour <= sqlc.arg(last_hour) GROUP BY task, status;

-- name: ListRunHoursOfTasks :many
SELECT * FROM belfry_run_hours
WHERE hour >= sqlc.arg(first_hour) AND hour <= sqlc.arg(last_hour) AND task IN (sqlc.slice(tasks)) ORDER BY hour;
