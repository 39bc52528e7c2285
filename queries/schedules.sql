-- name: InsertSchedule :exec
INSERT INTO belfry_schedules (kind, name, timing, since, next_at) VALUES (?, ?, ?, ?, ?);

-- name: GetSchedule :one
SELECT * FROM belfry_schedules WHERE kind = ? AND name = ?;

-- name: ListSchedules :many
SELECT * FROM belfry_schedules ORDER BY name, kind;

-- name: SaveSchedule :execrows
UPDATE belfry_schedules
SET version = version + 1, enabled = ?, timing = ?, since = ?, next_at = ?, former_timing = ?, former_next_at = ?, blocked_at = NULL,
  last_at = ?, last_id = ?, missed = ?, watched_run_id = ?, retries = ?
WHERE kind = ? AND name = ? AND version = ?;

-- name: WatchScheduledRun :exec
UPDATE belfry_schedules SET version = version + 1, watched_run_id = ? WHERE kind = ? AND name = ? AND watched_run_id <> 0;

-- name: NoteScheduleBlocked :exec
UPDATE belfry_schedules SET blocked_at = ? WHERE kind = ? AND name = ? AND version = ?;

-- ListRunsToRetry leaves out a run whose date has since been run with success, and one
-- that a person asked to cancel, however it then ended.
-- name: ListRunsToRetry :many
SELECT r.id, r.business_date, r.ended_at, r.retry_at
FROM belfry_schedules s CROSS JOIN belfry_runs r
WHERE r.id = s.watched_run_id AND r.cancelled_by = ''
  AND (r.status = 'error' OR (r.status = 'cancelled' AND r.code IN ('shutdown', 'lock_lost')))
  AND NOT EXISTS (
    SELECT 1 FROM belfry_runs good
    WHERE good.task = r.task AND good.status = 'ok' AND good.id > r.id AND good.business_date = r.business_date
  );

-- name: DropRetryOfRun :exec
UPDATE belfry_schedules SET version = version + 1, watched_run_id = 0 WHERE kind = 'task' AND name = ? AND watched_run_id = ?;
