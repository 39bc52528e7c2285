-- +goose Up
CREATE TABLE belfry_retries (
  id          INTEGER PRIMARY KEY AUTOINCREMENT,
  queue       TEXT NOT NULL,
  run_date    TEXT NOT NULL,
  run_params  TEXT NOT NULL,
  who         TEXT NOT NULL,
  request_key TEXT NOT NULL,
  node_id     INTEGER NOT NULL,
  run_id      INTEGER NOT NULL,
  starts      INTEGER NOT NULL,
  created_at  DATETIME NOT NULL,
  updated_at  DATETIME NOT NULL
);
CREATE INDEX belfry_retries_request ON belfry_retries (request_key);
CREATE INDEX belfry_retries_run ON belfry_retries (run_id);

CREATE TABLE belfry_retry_items (
  failure_id INTEGER PRIMARY KEY,
  retry_id   INTEGER NOT NULL
);
CREATE INDEX belfry_retry_items_retry ON belfry_retry_items (retry_id);
