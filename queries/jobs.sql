-- The column `place` is a job's sort key, and `crew` the name of a group of workers.

-- GetJobRow reads the part of a job that changes.
-- name: GetJobRow :one
SELECT id, type_id, place, attempts, max_attempts, unique_key, order_key, code, last_error, cause, merged_into,
  later_since, retried_at, retried_attempt
FROM belfry_jobs WHERE id = ?;

-- name: SaveJobRow :exec
UPDATE belfry_jobs SET place = ?, attempts = ?, max_attempts = ?, code = ?, last_error = ?, cause = ?, merged_into = ?,
  later_since = ?, retried_at = ?, retried_attempt = ?
WHERE id = ?;

-- name: SaveJobPayload :exec
UPDATE belfry_jobs SET payload = ? WHERE id = ?;

-- name: GetJobs :many
SELECT * FROM belfry_jobs WHERE id IN (sqlc.slice(ids));

-- name: ListJobIDs :many
SELECT id FROM belfry_jobs WHERE id < ? ORDER BY id DESC LIMIT ?;

-- name: ListJobIDsByType :many
SELECT id FROM belfry_jobs /*! FORCE INDEX (belfry_jobs_type) */ WHERE type_id = ? AND id < ? ORDER BY id DESC LIMIT ?;

-- name: ListJobIDsByKey :many
SELECT id FROM belfry_jobs /*! FORCE INDEX (belfry_jobs_key) */
WHERE unique_key = ? AND type_id = ? AND id < ? ORDER BY id DESC LIMIT ?;

-- name: ListJobIDsByCause :many
SELECT id FROM belfry_jobs /*! FORCE INDEX (belfry_jobs_cause) */
WHERE cause = ? AND type_id = ? AND id < ? ORDER BY id DESC LIMIT ?;

-- name: CountCausesOfJobs :many
SELECT cause, COUNT(*) AS total FROM belfry_jobs /*! FORCE INDEX (PRIMARY) */ WHERE id IN (sqlc.slice(ids)) GROUP BY cause;

-- name: GetLastErrorOfCause :one
SELECT last_error FROM belfry_jobs /*! FORCE INDEX (belfry_jobs_cause) */
WHERE cause = ? AND type_id = ? ORDER BY id DESC LIMIT 1;

-- name: DeleteJobs :exec
DELETE FROM belfry_jobs WHERE id IN (sqlc.slice(ids));

-- name: ListQueuedJobs :many
SELECT place, job_id FROM belfry_job_queue WHERE type_id = ? AND place >= ? ORDER BY place, job_id LIMIT ?;

-- name: ListQueuedJobsAtSortKey :many
SELECT job_id FROM belfry_job_queue WHERE type_id = ? AND place = ? AND job_id > ? ORDER BY job_id LIMIT ?;

-- name: DeleteQueuedJob :execrows
DELETE FROM belfry_job_queue WHERE type_id = ? AND place = ? AND job_id = ?;

-- name: ListClaims :many
SELECT sqlc.embed(c), n.id AS live_node FROM belfry_job_claims c LEFT JOIN belfry_nodes n ON n.id = c.node_id;

-- name: ListClaimsOfType :many
SELECT * FROM belfry_job_claims WHERE type_id = ?;

-- name: ListCancellingClaims :many
SELECT jobs FROM belfry_job_claims WHERE crew = ? AND cancelling;

-- name: SaveClaim :exec
REPLACE INTO belfry_job_claims (type_id, crew, node_id, node_name, cancelling, jobs) VALUES (?, ?, ?, ?, ?, ?);

-- name: DeleteClaim :exec
DELETE FROM belfry_job_claims WHERE type_id = ? AND crew = ?;

-- GetOwnClaim has a row whether or not there is a claim, and also tells whether its node is alive and the hold has changed.
-- last_fence is over all types, since an order key spans them.
-- name: GetOwnClaim :one
SELECT (SELECT COUNT(*) FROM belfry_nodes n WHERE n.id = ?) AS live_nodes,
  (SELECT c.jobs FROM belfry_job_claims c WHERE c.type_id = ? AND c.crew = ?) AS jobs,
  (SELECT h.revision FROM belfry_control h WHERE h.id = 1) AS hold_revision,
  CAST((SELECT MAX(t.fence) FROM belfry_job_types t) AS SIGNED) AS last_fence;

-- name: GetJobEnds :many
SELECT * FROM belfry_job_ends WHERE type_id = ? AND status IN (1, 2, 3) AND job_id IN (sqlc.slice(ids));

-- name: ListEndedJobIDs :many
SELECT job_id FROM belfry_job_ends WHERE type_id = ? AND status = ? AND job_id < ? ORDER BY job_id DESC LIMIT ?;

-- name: ListOldestJobEnds :many
SELECT job_id, ended_at FROM belfry_job_ends WHERE type_id = ? AND status = ? AND job_id > ? ORDER BY job_id LIMIT ?;

-- name: GetJobCreatedAt :one
SELECT created_at FROM belfry_jobs WHERE id = ?;

-- name: DeleteJobEnds :execrows
DELETE FROM belfry_job_ends WHERE type_id = ? AND status = ? AND job_id IN (sqlc.slice(ids));

-- name: DeleteJobAttempts :exec
DELETE FROM belfry_job_attempts WHERE job_id IN (sqlc.slice(ids));

-- name: GetJobKey :one
SELECT * FROM belfry_job_keys WHERE type_id = ? AND unique_key = ?;

-- name: SaveJobKey :exec
REPLACE INTO belfry_job_keys (type_id, unique_key, pending_id, processing_id) VALUES (?, ?, ?, ?);

-- name: DeleteJobKey :exec
DELETE FROM belfry_job_keys WHERE type_id = ? AND unique_key = ?;

-- name: InsertJobImport :exec
INSERT INTO belfry_job_imports (fingerprint, created_at) VALUES (?, ?);

-- name: DeleteOldJobImports :exec
DELETE FROM belfry_job_imports WHERE created_at < ?;

-- name: InsertInbox :exec
INSERT INTO belfry_inbox (type, payload, unique_key, priority, max_attempts, delay_seconds, label, order_key)
VALUES (?, ?, ?, ?, ?, ?, ?, ?);

-- ListInbox reads only the start of each payload, one character more than inboxPeek.
-- name: ListInbox :many
SELECT id, type, SUBSTR(COALESCE(payload, ''), 1, 4097) AS payload,
  unique_key, order_key, priority, max_attempts, delay_seconds, label
FROM belfry_inbox WHERE id > ? ORDER BY id LIMIT ?;

-- GetInboxPayload reads no more than it takes to see that a payload is too large.
-- name: GetInboxPayload :one
SELECT SUBSTR(COALESCE(payload, ''), 1, 1048577) FROM belfry_inbox WHERE id = ?;

-- name: CountInboxRows :one
SELECT COUNT(*) FROM belfry_inbox WHERE id IN (sqlc.slice(ids));

-- DeleteInbox takes one id: a list, even with FORCE INDEX, can wait for an application's open transaction.
-- name: DeleteInbox :exec
DELETE FROM belfry_inbox WHERE id = ?;

-- name: WatchJobs :one
SELECT EXISTS (SELECT 1 FROM belfry_inbox) AS inbox_has_rows, EXISTS (SELECT 1 FROM belfry_job_handovers) AS has_handovers,
  CAST(COALESCE(SUM(pending + processing + completed + failed + cancelled), 0) AS SIGNED) AS jobs
FROM belfry_job_types;
