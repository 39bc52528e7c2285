-- +goose Up
CREATE TABLE belfry_run_settings (
  run_id      INTEGER PRIMARY KEY,
  alert_after INTEGER NOT NULL,
  dated       BOOLEAN NOT NULL
);

CREATE TABLE belfry_lost_nodes (
  node_id    INTEGER PRIMARY KEY,
  name       TEXT NOT NULL,
  role       TEXT NOT NULL,
  version    TEXT NOT NULL,
  started_at DATETIME NOT NULL,
  seen_at    DATETIME NOT NULL,
  lost_at    DATETIME NOT NULL
);
CREATE INDEX belfry_lost_nodes_time ON belfry_lost_nodes (lost_at);
