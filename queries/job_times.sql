-- name: GetNextJobCreation :one
SELECT id, created_at FROM belfry_jobs WHERE id >= ? ORDER BY id LIMIT 1;

-- name: GetNewestJobID :one
SELECT id FROM belfry_jobs ORDER BY id DESC LIMIT 1;

-- name: ListCompletedJobTimes :many
SELECT started_at, ended_at FROM belfry_job_ends /*! FORCE INDEX (PRIMARY) */
WHERE type_id = ? AND status = 1 AND job_id >= sqlc.arg(first_id) AND job_id < sqlc.arg(end_id) ORDER BY job_id DESC LIMIT ?;
