-- name: InsertService :exec
INSERT INTO belfry_services (name, rate_count, rate_per, burst, concurrency, break_after, probe, down_on)
VALUES (?, ?, ?, ?, ?, ?, ?, ?);

-- name: DefineService :exec
UPDATE belfry_services SET rate_count = ?, rate_per = ?, burst = ?, concurrency = ?, break_after = ?, probe = ?, down_on = ?
WHERE name = ?;

-- name: GetService :one
SELECT * FROM belfry_services WHERE name = ?;

-- name: ListServiceNames :many
SELECT name FROM belfry_services;

-- name: LockService :one
SELECT * FROM belfry_services WHERE name = ? /*! FOR UPDATE */;

-- name: SaveServiceState :exec
UPDATE belfry_services
SET paused = ?, starts = ?, next_start = ?, period_began = ?, period_starts = ?, previous_starts = ?,
  last_side = ?, side_since = ?, yield_until = ?, held_until = ?, failures = ?, last_error = ?, answered_at = ?,
  outdated_call = ?, recovered_call = ?, down_since = ?, reopened_at = ?, next_probe = ?, probe_tried_at = ?
WHERE name = ?;

-- name: CountServiceCalls :one
SELECT CAST(
  (SELECT COALESCE(SUM(t.processing), 0) FROM belfry_job_types t WHERE t.service = sqlc.arg(service)) +
  (SELECT COUNT(*) FROM belfry_service_calls c CROSS JOIN belfry_runs r
   WHERE c.service = sqlc.arg(service) AND r.id = c.run_id AND r.status = 'running')
AS SIGNED);

-- name: InsertServiceCall :exec
INSERT INTO belfry_service_calls (service, number, run_id) VALUES (?, ?, ?);

-- name: DeleteServiceCall :execrows
DELETE FROM belfry_service_calls WHERE service = ? AND number = ?;

-- name: DeleteServiceCallsOfEndedRuns :exec
DELETE FROM belfry_service_calls
WHERE service = ? AND NOT EXISTS (
  SELECT 1 FROM belfry_runs r WHERE r.id = belfry_service_calls.run_id AND r.status = 'running'
);

-- name: SaveServiceFailure :exec
REPLACE INTO belfry_service_failures (kind, owner, id, service, tried_at, may_probe, outage_over) VALUES (?, ?, ?, ?, ?, ?, ?);

-- name: ListServiceFailures :many
SELECT id, tried_at, may_probe FROM belfry_service_failures WHERE kind = ? AND owner = ? AND NOT outage_over;

-- name: ListFailuresOfEndedOutages :many
SELECT id FROM belfry_service_failures WHERE kind = ? AND owner = ? AND outage_over LIMIT ?;

-- name: DeleteServiceFailure :exec
DELETE FROM belfry_service_failures WHERE kind = ? AND owner = ? AND id = ?;

-- name: EndOutageOfFailures :exec
UPDATE belfry_service_failures SET outage_over = TRUE WHERE service = ? AND tried_at >= ?;

-- name: MakeItemsOfOutageDue :exec
UPDATE belfry_failures SET next_attempt_at = sqlc.arg(now)
WHERE next_attempt_at > sqlc.arg(now) AND belfry_failures.id IN (
  SELECT f.id FROM belfry_service_failures f WHERE f.service = ? AND f.kind = 'item' AND f.outage_over
);

-- name: MakeRunsOfOutageDue :exec
UPDATE belfry_runs SET retry_at = sqlc.arg(now)
WHERE belfry_runs.id IN (SELECT f.id FROM belfry_service_failures f WHERE f.service = ? AND f.kind = 'run' AND f.outage_over);

-- name: DeleteTaskFailuresOfOutage :exec
DELETE FROM belfry_service_failures WHERE service = ? AND kind <> 'job' AND outage_over;

-- name: DeleteOldServiceFailures :exec
DELETE FROM belfry_service_failures WHERE service = ? AND tried_at < ? AND outage_over = ?;

-- name: ListPendingJobsAmong :many
SELECT j.id, j.place, j.attempts, j.max_attempts
FROM belfry_jobs j CROSS JOIN belfry_job_queue q
WHERE j.id IN (sqlc.slice(ids)) AND q.type_id = j.type_id AND q.place = j.place AND q.job_id = j.id;

-- name: SetJobTypeService :exec
UPDATE belfry_job_types SET service = ? WHERE id = ?;

-- name: RestoreDueTime :exec
UPDATE belfry_schedules SET version = version + 1, next_at = ?, watched_run_id = ?, retries = ?, blocked_at = ?
WHERE kind = ? AND name = ? AND timing = ? AND enabled;
