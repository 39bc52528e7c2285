-- +goose Up
CREATE TABLE belfry_nodes (
  id         INTEGER PRIMARY KEY AUTOINCREMENT,
  name       TEXT NOT NULL,
  role       TEXT NOT NULL,
  version    TEXT NOT NULL,
  started_at DATETIME NOT NULL,
  seen_at    DATETIME NOT NULL,
  expires_at DATETIME NOT NULL
);

CREATE TABLE belfry_locks (
  name        TEXT NOT NULL PRIMARY KEY,
  token       TEXT NOT NULL,
  node_id     INTEGER NOT NULL,
  node_name   TEXT NOT NULL,
  holder      TEXT NOT NULL,
  task        TEXT NOT NULL,
  acquired_at DATETIME NOT NULL,
  expires_at  DATETIME NOT NULL
) WITHOUT ROWID;

CREATE TABLE belfry_guards (
  task       TEXT NOT NULL PRIMARY KEY,
  run_id     INTEGER NOT NULL,
  started_at DATETIME NOT NULL,
  expires_at DATETIME NOT NULL
) WITHOUT ROWID;

CREATE TABLE belfry_tasks (
  name          TEXT NOT NULL PRIMARY KEY,
  paused        BOOLEAN NOT NULL DEFAULT FALSE,
  failures      INTEGER NOT NULL DEFAULT 0,
  alerted       TEXT NOT NULL DEFAULT '',
  missed        BOOLEAN NOT NULL DEFAULT FALSE,
  first_seen_at DATETIME NOT NULL,
  watched_since DATETIME NOT NULL,
  last_run_at   DATETIME NOT NULL,
  last_ok_at    DATETIME NULL,
  runs_ok        INTEGER NOT NULL DEFAULT 0,
  runs_skipped   INTEGER NOT NULL DEFAULT 0,
  runs_failed    INTEGER NOT NULL DEFAULT 0,
  runs_cancelled INTEGER NOT NULL DEFAULT 0,
  run_micros     INTEGER NOT NULL DEFAULT 0,
  last_micros    INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;

CREATE TABLE belfry_runs (
  id            INTEGER PRIMARY KEY AUTOINCREMENT,
  task          TEXT NOT NULL,
  trigger_kind  TEXT NOT NULL,
  who           TEXT NOT NULL,
  node_id       INTEGER NOT NULL,
  node_name     TEXT NOT NULL,
  business_date TEXT NOT NULL,
  params        TEXT NOT NULL,
  forced        BOOLEAN NOT NULL,
  started_at    DATETIME NOT NULL,
  ended_at      DATETIME NULL,
  status        TEXT NOT NULL,
  reason        TEXT NOT NULL,
  message       TEXT NOT NULL,
  code          TEXT NOT NULL DEFAULT '',
  result        BLOB NOT NULL,
  warning       TEXT NOT NULL,
  streak        INTEGER NOT NULL DEFAULT 1,
  failed_items  INTEGER NOT NULL DEFAULT 0,
  tried_items   INTEGER NOT NULL DEFAULT 0,
  retry_items   INTEGER NOT NULL DEFAULT 0,
  unfinished    BOOLEAN NOT NULL DEFAULT FALSE,
  cancelled_by  TEXT NOT NULL DEFAULT ''
);
CREATE INDEX belfry_runs_task ON belfry_runs (task, id);
CREATE INDEX belfry_runs_status ON belfry_runs (status, id);
CREATE INDEX belfry_runs_task_status ON belfry_runs (task, status, id);

CREATE TABLE belfry_run_hours (
  hour   INTEGER NOT NULL,
  task   TEXT NOT NULL,
  status TEXT NOT NULL,
  total  INTEGER NOT NULL,
  PRIMARY KEY (hour, task, status)
) WITHOUT ROWID;

CREATE TABLE belfry_dates (
  task          TEXT NOT NULL,
  business_date TEXT NOT NULL,
  status        TEXT NOT NULL,
  done          BOOLEAN NOT NULL,
  run_id        INTEGER NOT NULL,
  PRIMARY KEY (task, business_date)
) WITHOUT ROWID;

CREATE TABLE belfry_backfills (
  id         INTEGER PRIMARY KEY AUTOINCREMENT,
  task       TEXT NOT NULL,
  first_date TEXT NOT NULL,
  last_date  TEXT NOT NULL,
  total      INTEGER NOT NULL,
  days       TEXT NOT NULL,
  params     TEXT NOT NULL,
  forced     BOOLEAN NOT NULL,
  who        TEXT NOT NULL,
  run_id     INTEGER NOT NULL,
  lock_token TEXT NOT NULL
);
CREATE INDEX belfry_backfills_task ON belfry_backfills (task, id);

CREATE TABLE belfry_run_outputs (
  run_id INTEGER PRIMARY KEY,
  output BLOB NOT NULL
);

CREATE TABLE belfry_run_items (
  run_id  INTEGER NOT NULL,
  seq     INTEGER NOT NULL,
  item_id BLOB NOT NULL,
  status  TEXT NOT NULL,
  code    TEXT NOT NULL,
  message TEXT NOT NULL,
  PRIMARY KEY (run_id, seq)
) WITHOUT ROWID;

CREATE TABLE belfry_queues (
  name  TEXT NOT NULL PRIMARY KEY,
  epoch TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE belfry_failures (
  id              INTEGER PRIMARY KEY AUTOINCREMENT,
  queue           TEXT NOT NULL,
  item_id         BLOB NOT NULL,
  state           TEXT NOT NULL,
  attempts        INTEGER NOT NULL,
  code            TEXT NOT NULL,
  last_error      TEXT NOT NULL,
  cause           TEXT NOT NULL,
  epoch           TEXT NOT NULL,
  run_id          INTEGER NOT NULL,
  run_date        TEXT NOT NULL,
  run_params      TEXT NOT NULL,
  must_ring       TEXT NOT NULL,
  has_rung        TEXT NOT NULL,
  first_failed_at DATETIME NOT NULL,
  updated_at      DATETIME NOT NULL,
  next_attempt_at DATETIME NULL
);
CREATE UNIQUE INDEX belfry_failures_item ON belfry_failures (queue, item_id);
CREATE INDEX belfry_failures_group ON belfry_failures (queue, state, cause, id);
CREATE INDEX belfry_failures_queue ON belfry_failures (queue, id);
CREATE INDEX belfry_failures_state ON belfry_failures (state, id);
CREATE INDEX belfry_failures_queue_state ON belfry_failures (queue, state, id);
CREATE INDEX belfry_failures_ring ON belfry_failures (must_ring, queue);

CREATE TABLE belfry_causes (
  queue   TEXT NOT NULL,
  state   TEXT NOT NULL,
  cause   TEXT NOT NULL,
  total   INTEGER NOT NULL,
  example TEXT NOT NULL,
  PRIMARY KEY (queue, state, cause)
) WITHOUT ROWID;

CREATE TABLE belfry_notifications (
  id         INTEGER PRIMARY KEY AUTOINCREMENT,
  kind       TEXT NOT NULL,
  subject    TEXT NOT NULL,
  message    TEXT NOT NULL,
  path       TEXT NOT NULL,
  failure_id INTEGER NOT NULL,
  created_at DATETIME NOT NULL,
  alerted    BOOLEAN NOT NULL DEFAULT FALSE
);
CREATE INDEX belfry_notifications_alerted ON belfry_notifications (alerted, id);

CREATE TABLE belfry_readers (
  user_id      INTEGER PRIMARY KEY,
  read_through INTEGER NOT NULL
);

CREATE TABLE belfry_reads (
  notification_id INTEGER NOT NULL,
  user_id         INTEGER NOT NULL,
  PRIMARY KEY (notification_id, user_id)
) WITHOUT ROWID;
