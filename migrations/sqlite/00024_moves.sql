-- +goose Up
CREATE TABLE belfry_task_settings (
  task     TEXT NOT NULL PRIMARY KEY,
  origin   TEXT NOT NULL,
  settings TEXT NOT NULL
);

CREATE TABLE belfry_node_tasks (
  node_id INTEGER PRIMARY KEY,
  origin  TEXT NOT NULL,
  labels  TEXT NOT NULL,
  defines TEXT NOT NULL,
  runs    TEXT NOT NULL
);

CREATE TABLE belfry_requests (
  id           INTEGER PRIMARY KEY AUTOINCREMENT,
  task         TEXT NOT NULL,
  trigger_kind TEXT NOT NULL,
  who          TEXT NOT NULL,
  first_date   TEXT NOT NULL,
  last_date    TEXT NOT NULL,
  params       TEXT NOT NULL,
  forced       BOOLEAN NOT NULL,
  backfill_id  INTEGER NOT NULL,
  asked_at     DATETIME NOT NULL,
  days         TEXT NOT NULL,
  make_up      BOOLEAN NOT NULL,
  node_id      INTEGER NOT NULL DEFAULT 0,
  first_run_id INTEGER NOT NULL DEFAULT 0,
  last_run_id  INTEGER NOT NULL DEFAULT 0,
  progress     TEXT NOT NULL,
  fault        TEXT NOT NULL DEFAULT '',
  ended_at     DATETIME
);
CREATE INDEX belfry_requests_open ON belfry_requests (ended_at, task);
