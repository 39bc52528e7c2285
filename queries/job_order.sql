-- LockTurnCounterBriefly waits for a second at most. MySQL reads the hint, and MariaDB the WAIT.
-- name: LockTurnCounterBriefly :one
SELECT /*+ MAX_EXECUTION_TIME(1000) */ last_turn FROM belfry_job_turn_counter WHERE id = 1 /*! FOR UPDATE */ /*M! WAIT 1 */;

-- name: LockTurnCounterIfFree :one
SELECT last_turn FROM belfry_job_turn_counter WHERE id = 1 /*! FOR UPDATE SKIP LOCKED */;

-- name: LockTurnCounter :one
SELECT last_turn FROM belfry_job_turn_counter WHERE id = 1 /*! FOR UPDATE */;

-- name: InsertTurnCounter :exec
INSERT INTO belfry_job_turn_counter (id, last_turn) VALUES (1, 0);

-- name: SaveTurnCounter :exec
UPDATE belfry_job_turn_counter SET last_turn = ? WHERE id = 1;

-- name: ListJobsOfOrderKey :many
SELECT job_id FROM belfry_job_turns /*! FORCE INDEX (belfry_job_turns_key) */ WHERE order_key = ? ORDER BY turn LIMIT ?;

-- name: ListJobsWithTurn :many
SELECT job_id FROM belfry_job_turns WHERE job_id IN (sqlc.slice(ids));

-- name: InsertHandovers :exec
INSERT INTO belfry_job_handovers (order_key) SELECT j.order_key FROM belfry_jobs j WHERE j.id IN (sqlc.slice(ids));

-- name: ListHandovers :many
SELECT id FROM belfry_job_handovers WHERE id > ? ORDER BY id LIMIT ?;

-- DeleteHandover takes one id: a list could be planned as a scan, and wait for another's open transaction.
-- name: DeleteHandover :exec
DELETE FROM belfry_job_handovers WHERE id = ?;

-- name: IsJobQueuedAt :one
SELECT EXISTS (SELECT 1 FROM belfry_job_queue WHERE type_id = ? AND place = ? AND job_id = ?);

-- name: ListQueuedJobTimes :many
SELECT place, unblocked_at FROM belfry_job_queue WHERE type_id = ? AND place >= ? ORDER BY place, job_id LIMIT ?;

-- name: ListInboxOrderKeys :many
SELECT DISTINCT order_key FROM belfry_inbox WHERE id <= ? AND order_key IS NOT NULL;

-- name: ListSortKeysOfPendingTwins :many
SELECT twin.place FROM belfry_jobs j CROSS JOIN belfry_job_keys k CROSS JOIN belfry_jobs twin
WHERE j.id IN (sqlc.slice(ids)) AND k.type_id = j.type_id AND k.unique_key = j.unique_key AND twin.id = k.pending_id;
