-- name: SaveTaskSettings :exec
REPLACE INTO belfry_task_settings (task, origin, settings) VALUES (?, ?, ?);

-- name: SetTaskOrigin :exec
UPDATE belfry_task_settings SET origin = ? WHERE task IN (sqlc.slice(tasks));

-- name: ListTaskOrigins :many
SELECT task, origin FROM belfry_task_settings;

-- name: ListTaskSettings :many
SELECT * FROM belfry_task_settings WHERE task IN (sqlc.slice(tasks));

-- name: DeleteTaskSettings :execrows
DELETE FROM belfry_task_settings WHERE task = ?;

-- name: ClearTaskMissed :exec
UPDATE belfry_tasks SET missed = FALSE, watched_since = ? WHERE name = ?;

-- name: SaveNodeTasks :exec
REPLACE INTO belfry_node_tasks (node_id, origin, labels, defines, runs) VALUES (?, ?, ?, ?, ?);

-- name: ListNodeTasks :many
SELECT sqlc.embed(t), sqlc.embed(n) FROM belfry_node_tasks t JOIN belfry_nodes n ON n.id = t.node_id ORDER BY n.id;

-- name: DeleteNodeTasks :exec
DELETE FROM belfry_node_tasks WHERE node_id = ?;

-- name: DeleteTasksOfGoneNodes :exec
DELETE FROM belfry_node_tasks WHERE node_id NOT IN (SELECT id FROM belfry_nodes);
