-- name: InsertJobType :exec
INSERT INTO belfry_job_types (name, priority, max_attempts) VALUES (?, ?, ?);

-- name: DefineJobType :execrows
UPDATE belfry_job_types SET defined = TRUE, priority = ?, max_attempts = ?, is_unique = ?, concurrency = ? WHERE id = ?;

-- name: ListJobTypes :many
SELECT * FROM belfry_job_types ORDER BY name;

-- name: ListDefinedJobTypes :many
SELECT * FROM belfry_job_types WHERE defined;

-- name: GetJobType :one
SELECT * FROM belfry_job_types WHERE id = ?;

-- name: DeleteJobType :exec
DELETE FROM belfry_job_types WHERE id = ?;

-- LockJobTypeBriefly waits for a second at most. MySQL reads the hint, and MariaDB the WAIT.
-- name: LockJobTypeBriefly :one
SELECT /*+ MAX_EXECUTION_TIME(1000) */ * FROM belfry_job_types WHERE id = ? /*! FOR UPDATE */ /*M! WAIT 1 */;

-- name: LockJobTypeIfFree :one
SELECT * FROM belfry_job_types WHERE id = ? /*! FOR UPDATE SKIP LOCKED */;

-- name: LockJobType :one
SELECT * FROM belfry_job_types WHERE id = ? /*! FOR UPDATE */;

-- name: SaveJobCounts :exec
UPDATE belfry_job_types SET next_due = ?, pending = ?, processing = ?, completed = ?, failed = ?, cancelled = ?, fence = ? WHERE id = ?;

-- name: SetJobTypePaused :execrows
UPDATE belfry_job_types SET paused = ? WHERE name = ?;

-- name: SetJobTypeServed :exec
UPDATE belfry_job_types SET served_at = ? WHERE id = ?;

-- name: InsertJobCause :exec
INSERT INTO belfry_job_causes (type_id, cause, total, example) VALUES (?, ?, ?, ?);

-- name: AddToJobCause :execrows
UPDATE belfry_job_causes SET total = total + sqlc.arg(delta), example = ? WHERE type_id = ? AND cause = ?;

-- name: DeleteJobCause :exec
DELETE FROM belfry_job_causes WHERE type_id = ? AND cause = ?;

-- name: ListJobCauses :many
SELECT t.name, c.cause, c.example, c.total FROM belfry_job_causes c JOIN belfry_job_types t ON t.id = c.type_id
WHERE (t.name = sqlc.arg(name) OR sqlc.arg(name) = '') AND (c.cause = sqlc.arg(cause) OR sqlc.arg(cause) = '')
ORDER BY c.total DESC, t.name, c.cause LIMIT ?;

-- name: GetJobDigest :one
SELECT * FROM belfry_job_digests WHERE type_id = ?;

-- name: SaveJobDigest :exec
REPLACE INTO belfry_job_digests (type_id, quiet_until, total, last_id, last_error) VALUES (?, ?, ?, ?, ?);

-- name: DeleteJobDigest :exec
DELETE FROM belfry_job_digests WHERE type_id = ?;

-- name: ListDueJobDigests :many
SELECT type_id FROM belfry_job_digests WHERE total > 0 AND quiet_until <= ?;
