-- name: InsertRequest :execlastid
INSERT INTO belfry_requests (task, trigger_kind, who, first_date, last_date, params, forced, backfill_id, asked_at, days, make_up, progress)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, '');

-- name: GetRequest :one
SELECT * FROM belfry_requests WHERE id = ?;

-- name: ListRequestsToMakeUp :many
SELECT * FROM belfry_requests WHERE ended_at IS NULL AND task = ? AND first_run_id = 0 AND make_up;

-- name: SetRequestTrigger :exec
UPDATE belfry_requests SET trigger_kind = ?, who = ? WHERE id = ?;

-- name: ListOpenRequests :many
SELECT * FROM belfry_requests WHERE ended_at IS NULL ORDER BY asked_at, id;

-- name: TakeRequest :execrows
UPDATE belfry_requests SET node_id = ?, first_run_id = sqlc.arg(run_id), last_run_id = sqlc.arg(run_id), ended_at = ?
WHERE id = ? AND first_run_id = 0 AND ended_at IS NULL;

-- name: SetLastRunOfRequest :exec
UPDATE belfry_requests SET last_run_id = ? WHERE id = ?;

-- name: SetRequestProgress :exec
UPDATE belfry_requests SET progress = ? WHERE id = ? AND node_id IN (0, sqlc.arg(node_id));

-- EndRequest ends one that this node has taken or, with a node_id of 0, one that waits.
-- name: EndRequest :execrows
UPDATE belfry_requests SET ended_at = ?, fault = ? WHERE id = ? AND node_id = ? AND ended_at IS NULL;

-- name: EndWaitingRequestsOfTask :exec
UPDATE belfry_requests SET ended_at = ?, fault = ? WHERE ended_at IS NULL AND task = ? AND first_run_id = 0;

-- name: CountNode :one
SELECT COUNT(*) FROM belfry_nodes WHERE id = ?;

-- name: DeleteEndedRequests :exec
DELETE FROM belfry_requests WHERE ended_at < ?;

-- name: DeleteRequestsOfRetiredTasks :exec
DELETE FROM belfry_requests WHERE ended_at IS NULL AND asked_at < ? AND belfry_requests.task NOT IN (SELECT s.task FROM belfry_task_settings s);
