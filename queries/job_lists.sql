-- GetJobSizes joins once for each status: with `status IN`, MariaDB reads all the ends of a type for every job.
-- name: GetJobSizes :many
SELECT j.id, CAST(
  LENGTH(j.payload) + COALESCE(LENGTH(completed.result), LENGTH(failed.result), LENGTH(cancelled.result), 0) AS SIGNED
) AS size
FROM belfry_jobs j
LEFT JOIN belfry_job_ends completed ON completed.type_id = j.type_id AND completed.status = 1 AND completed.job_id = j.id
LEFT JOIN belfry_job_ends failed ON failed.type_id = j.type_id AND failed.status = 2 AND failed.job_id = j.id
LEFT JOIN belfry_job_ends cancelled ON cancelled.type_id = j.type_id AND cancelled.status = 3 AND cancelled.job_id = j.id
WHERE j.id IN (sqlc.slice(ids));

-- name: ListJobAttempts :many
SELECT * FROM belfry_job_attempts WHERE job_id = ? AND number > ? ORDER BY number LIMIT ?;

-- name: SetDigestOfFailedJobs :exec
UPDATE belfry_job_ends SET digest = ? WHERE type_id = ? AND status = 2 AND job_id IN (sqlc.slice(ids));

-- name: ListFailedJobsOfDigest :many
SELECT e.job_id FROM belfry_job_ends e JOIN belfry_job_types t ON t.id = e.type_id
WHERE t.name = ? AND e.status = 2 AND e.digest = ? AND e.job_id < ? ORDER BY e.job_id DESC LIMIT ?;
