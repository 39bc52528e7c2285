-- GetTaskAtEnd also tells whether a task follows this one, which saves every other run a statement.
-- name: GetTaskAtEnd :one
SELECT sqlc.embed(t), EXISTS (SELECT 1 FROM belfry_chain_links l WHERE l.after_task = t.name) AS followed
FROM belfry_tasks t WHERE t.name = ?;

-- name: ListChainLinks :many
SELECT * FROM belfry_chain_links ORDER BY task, after_task;

-- name: ListFollowers :many
SELECT task FROM belfry_chain_links WHERE after_task = ? ORDER BY task;

-- name: ListPredecessors :many
SELECT after_task FROM belfry_chain_links WHERE task = ? ORDER BY after_task;

-- name: InsertChainLink :exec
INSERT INTO belfry_chain_links (task, after_task) VALUES (?, ?);

-- name: DeleteChainLinks :exec
DELETE FROM belfry_chain_links WHERE task = ?;

-- name: GetChainDate :one
SELECT * FROM belfry_chain_dates WHERE task = ? AND business_date = ?;

-- name: SaveChainDate :exec
REPLACE INTO belfry_chain_dates (task, business_date, finished, due_at, retries, run_id, started_at, retry_delay)
VALUES (?, ?, ?, ?, ?, ?, ?, ?);

-- name: DeleteChainDates :exec
DELETE FROM belfry_chain_dates WHERE task = ?;

-- ListDueChainDates has no ORDER BY, which would make SQLite read the whole table.
-- name: ListDueChainDates :many
SELECT * FROM belfry_chain_dates WHERE due_at <= ?;

-- name: GetLastDate :one
SELECT business_date FROM belfry_dates WHERE task = ? AND business_date <= ? ORDER BY business_date DESC LIMIT 1;
