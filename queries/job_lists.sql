-- name: GetJobSizes :many
SELECT j.id, CAST(LENGTH(j.payload) + COALESCE(LENGTH(e.result), 0) AS SIGNED) AS size
FROM belfry_jobs j
LEFT JOIN belfry_job_ends e ON e.type_id = j.type_id AND e.status IN (1, 2, 3) AND e.job_id = j.id
WHERE j.id IN (sqlc.slice(ids));

-- name: ListJobAttempts :many
SELECT * FROM belfry_job_attempts WHERE job_id = ? AND number > ? ORDER BY number LIMIT ?;
