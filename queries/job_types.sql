-- name: InsertJobType :exec
INSERT INTO belfry_job_types (name, priority, max_attempts) VALUES (?, ?, ?);

-- name: DefineJobType :exec
UPDATE belfry_job_types SET defined = TRUE, priority = ?, max_attempts = ?, is_unique = ?, concurrency = ? WHERE id = ?;

-- name: ListJobTypes :many
SELECT * FROM belfry_job_types ORDER BY name;

-- name: LockJobType :one
SELECT * FROM belfry_job_types WHERE id = ? /*! FOR UPDATE */;

-- name: SaveJobCounts :exec
UPDATE belfry_job_types SET next_due = ?, pending = ?, processing = ?, completed = ?, failed = ?, cancelled = ? WHERE id = ?;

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
ORDER BY c.total DESC, t.name, c.cause;

-- name: GetJobDigest :one
SELECT * FROM belfry_job_digests WHERE type_id = ?;

-- name: SaveJobDigest :exec
REPLACE INTO belfry_job_digests (type_id, quiet_until, total, last_id, last_error) VALUES (?, ?, ?, ?, ?);

-- name: ListDueJobDigests :many
SELECT type_id FROM belfry_job_digests WHERE total > 0 AND quiet_until <= ?;
