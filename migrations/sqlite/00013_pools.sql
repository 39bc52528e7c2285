-- +goose Up
CREATE TABLE belfry_pools (
  name TEXT NOT NULL PRIMARY KEY
) WITHOUT ROWID;

CREATE TABLE belfry_pool_reports (
  pool       TEXT NOT NULL,
  node_id    INTEGER NOT NULL,
  node_name  TEXT NOT NULL,
  node_role  TEXT NOT NULL,
  size       INTEGER NOT NULL,
  workers    TEXT NOT NULL,
  last_error TEXT NOT NULL,
  down_since DATETIME,
  seen_at    DATETIME NOT NULL,
  PRIMARY KEY (pool, node_id)
);

ALTER TABLE belfry_failures ADD COLUMN put_off_since DATETIME;

ALTER TABLE belfry_runs ADD COLUMN retry_at DATETIME;
