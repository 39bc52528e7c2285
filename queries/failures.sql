-- name: InsertQueue :exec
INSERT INTO belfry_queues (name, epoch) VALUES (?, ?);

-- name: GetQueueEpoch :one
SELECT epoch FROM belfry_queues WHERE name = ?;

-- name: SetQueueEpoch :exec
UPDATE belfry_queues SET epoch = ? WHERE name = ?;

-- name: LockQueue :exec
UPDATE belfry_queues SET epoch = epoch WHERE name = ?;

-- name: InsertFailure :execlastid
INSERT INTO belfry_failures (queue, item_id, state, attempts, code, last_error, cause, epoch, run_id, run_date,
  run_params, must_ring, has_rung, first_failed_at, updated_at, next_attempt_at, put_off_since)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: UpdateFailure :exec
UPDATE belfry_failures
SET state = ?, attempts = ?, code = ?, last_error = ?, cause = ?, run_id = ?, run_date = ?, run_params = ?,
  must_ring = ?, has_rung = ?, updated_at = ?, next_attempt_at = ?, put_off_since = ?
WHERE id = ?;

-- name: DeleteFailure :exec
DELETE FROM belfry_failures WHERE id = ?;

-- name: GetFailure :one
SELECT * FROM belfry_failures WHERE id = ?;

-- name: GetFailureOfItem :one
SELECT * FROM belfry_failures WHERE queue = ? AND item_id = ?;

-- name: GetFailures :many
SELECT * FROM belfry_failures WHERE id IN (sqlc.slice(ids)) ORDER BY id DESC;

-- name: ListFailures :many
SELECT * FROM belfry_failures WHERE id < ? ORDER BY id DESC LIMIT ?;

-- name: ListFailuresByQueue :many
SELECT * FROM belfry_failures /*! FORCE INDEX (belfry_failures_queue) */ WHERE queue = ? AND id < ? ORDER BY id DESC LIMIT ?;

-- name: ListFailuresByState :many
SELECT * FROM belfry_failures /*! FORCE INDEX (belfry_failures_state) */ WHERE state = ? AND id < ? ORDER BY id DESC LIMIT ?;

-- name: ListFailuresByQueueAndState :many
SELECT * FROM belfry_failures /*! FORCE INDEX (belfry_failures_queue_state) */ WHERE queue = ? AND state = ? AND id < ? ORDER BY id DESC LIMIT ?;

-- name: ListFailuresByGroup :many
SELECT * FROM belfry_failures /*! FORCE INDEX (belfry_failures_group) */ WHERE queue = ? AND state = ? AND cause = ? AND id < ? ORDER BY id DESC LIMIT ?;

-- name: ListParkedOfQueue :many
SELECT id, item_id, state, attempts, epoch, run_date, updated_at, next_attempt_at, put_off_since FROM belfry_failures WHERE queue = ?;

-- ListQueuesToNotify groups as the index does. For a plain DISTINCT, SQLite reads every parked item.
-- name: ListQueuesToNotify :many
SELECT DISTINCT queue FROM (SELECT queue FROM belfry_failures WHERE must_ring > '' GROUP BY must_ring, queue) ringing;

-- name: CountRecentFailuresOfNoRun :one
SELECT COUNT(*) FROM belfry_failures WHERE must_ring > '' AND queue = ? AND run_id = 0 AND updated_at > ?;

-- name: ListFailureIDsToNotify :many
SELECT id FROM belfry_failures WHERE must_ring = ? AND queue = ?;

-- name: GetLastFailureToNotify :one
SELECT * FROM belfry_failures WHERE must_ring = ? AND queue = ? ORDER BY updated_at DESC, id DESC LIMIT 1;

-- name: MarkFailuresNotified :exec
UPDATE belfry_failures SET must_ring = '' WHERE must_ring = ? AND queue = ?;

-- name: InsertCause :exec
INSERT INTO belfry_causes (queue, state, cause, total, example) VALUES (?, ?, ?, ?, ?);

-- name: AddToCause :execrows
UPDATE belfry_causes SET total = total + sqlc.arg(delta), example = ? WHERE queue = ? AND state = ? AND cause = ?;

-- name: DeleteCause :exec
DELETE FROM belfry_causes WHERE queue = ? AND state = ? AND cause = ?;

-- name: ListCauses :many
SELECT * FROM belfry_causes ORDER BY total DESC, queue, state, cause;

-- name: ListLargestCauses :many
SELECT * FROM belfry_causes
WHERE (queue = sqlc.arg(queue) OR sqlc.arg(queue) = '') AND (state = sqlc.arg(state) OR sqlc.arg(state) = '')
ORDER BY total DESC, queue, state, cause LIMIT ?;

-- name: ListGroupsOfCause :many
SELECT * FROM belfry_causes WHERE cause = ? ORDER BY total DESC, queue, state;

-- name: SumCauses :many
SELECT queue, state, COUNT(*) AS causes, CAST(SUM(total) AS SIGNED) AS total
FROM belfry_causes GROUP BY queue, state ORDER BY queue, state;
