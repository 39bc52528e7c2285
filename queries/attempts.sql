-- name: ListAttemptsInRuns :many
SELECT i.run_id, i.seq, i.status, i.code, i.message, i.ended_at, r.task, r.started_at
FROM belfry_run_items i /*! FORCE INDEX (belfry_run_items_item) */
JOIN belfry_runs r ON r.id = i.run_id
WHERE i.item_id = sqlc.arg(item_id) AND i.ended_at <= sqlc.arg(ended_at)
  AND (i.ended_at < sqlc.arg(ended_at) OR i.run_id < sqlc.arg(run_id) OR (i.run_id = sqlc.arg(run_id) AND i.seq < sqlc.arg(seq)))
ORDER BY i.ended_at DESC, i.run_id DESC, i.seq DESC LIMIT ?;

-- name: ListReportedAttempts :many
SELECT * FROM belfry_reported_items /*! FORCE INDEX (belfry_reported_items_item) */
WHERE item_id = sqlc.arg(item_id) AND ended_at <= sqlc.arg(ended_at) AND (ended_at < sqlc.arg(ended_at) OR id < sqlc.arg(id))
ORDER BY ended_at DESC, id DESC LIMIT ?;

-- name: ListOldestReportedItems :many
SELECT id, ended_at FROM belfry_reported_items ORDER BY id LIMIT ?;

-- name: DeleteReportedItemsThrough :exec
DELETE FROM belfry_reported_items WHERE id <= ?;

-- name: GetSeqOfNthRunItem :one
SELECT seq FROM belfry_run_items WHERE run_id = ? ORDER BY seq LIMIT 1 OFFSET ?;

-- name: DeleteRunItemsBefore :exec
DELETE FROM belfry_run_items WHERE run_id = ? AND seq < ?;
