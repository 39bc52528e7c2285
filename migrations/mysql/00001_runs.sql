-- MySQL cannot roll back DDL, so every statement is safe to repeat after a crash.

-- +goose Up
CREATE TABLE IF NOT EXISTS belfry_nodes (
  id         BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  name       VARCHAR(255) NOT NULL,
  role       VARCHAR(32) NOT NULL,
  version    VARCHAR(64) NOT NULL,
  started_at DATETIME(6) NOT NULL,
  seen_at    DATETIME(6) NOT NULL,
  expires_at DATETIME(6) NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS belfry_locks (
  name        VARCHAR(191) NOT NULL PRIMARY KEY,
  token       VARCHAR(32) NOT NULL,
  node_id     BIGINT NOT NULL,
  node_name   VARCHAR(255) NOT NULL,
  holder      VARCHAR(500) NOT NULL,
  task        VARCHAR(191) NOT NULL,
  acquired_at DATETIME(6) NOT NULL,
  expires_at  DATETIME(6) NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS belfry_guards (
  task       VARCHAR(191) NOT NULL PRIMARY KEY,
  run_id     BIGINT NOT NULL,
  started_at DATETIME(6) NOT NULL,
  expires_at DATETIME(6) NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS belfry_tasks (
  name          VARCHAR(191) NOT NULL PRIMARY KEY,
  paused        BOOLEAN NOT NULL DEFAULT FALSE,
  failures      BIGINT NOT NULL DEFAULT 0,
  -- The kind of notification that the next good run has to answer.
  alerted       VARCHAR(32) NOT NULL DEFAULT '',
  missed        BOOLEAN NOT NULL DEFAULT FALSE,
  first_seen_at DATETIME(6) NOT NULL,
  -- No run is expected before this: when it was first seen, or last resumed.
  watched_since DATETIME(6) NOT NULL,
  -- The last trigger that counts as a run, or the start of 1970.
  last_run_at   DATETIME(6) NOT NULL,
  last_ok_at    DATETIME(6) NULL,
  -- Totals that outlive retention. Skips add no time.
  runs_ok        BIGINT NOT NULL DEFAULT 0,
  runs_skipped   BIGINT NOT NULL DEFAULT 0,
  runs_failed    BIGINT NOT NULL DEFAULT 0,
  runs_cancelled BIGINT NOT NULL DEFAULT 0,
  run_micros     BIGINT NOT NULL DEFAULT 0,
  last_micros    BIGINT NOT NULL DEFAULT 0
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS belfry_runs (
  id            BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  task          VARCHAR(191) NOT NULL,
  trigger_kind  VARCHAR(16) NOT NULL,
  who           VARCHAR(255) NOT NULL,
  node_id       BIGINT NOT NULL,
  node_name     VARCHAR(255) NOT NULL,
  business_date VARCHAR(10) NOT NULL,
  params        MEDIUMTEXT NOT NULL,
  forced        BOOLEAN NOT NULL,
  started_at    DATETIME(6) NOT NULL,
  ended_at      DATETIME(6) NULL,
  status        VARCHAR(16) NOT NULL,
  reason        VARCHAR(255) NOT NULL,
  message       VARCHAR(500) NOT NULL,
  code          VARCHAR(64) NOT NULL DEFAULT '',
  result        MEDIUMBLOB NOT NULL,
  warning       VARCHAR(500) NOT NULL,
  streak        BIGINT NOT NULL DEFAULT 1,
  failed_items  BIGINT NOT NULL DEFAULT 0,
  tried_items   BIGINT NOT NULL DEFAULT 0,
  retry_items   BIGINT NOT NULL DEFAULT 0,
  unfinished    BOOLEAN NOT NULL DEFAULT FALSE,
  cancelled_by  VARCHAR(255) NOT NULL DEFAULT '',
  KEY belfry_runs_task (task, id),
  KEY belfry_runs_status (status, id),
  KEY belfry_runs_task_status (task, status, id)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS belfry_run_hours (
  -- Hours since 1970.
  hour   BIGINT NOT NULL,
  task   VARCHAR(191) NOT NULL,
  status VARCHAR(16) NOT NULL,
  total  BIGINT NOT NULL,
  PRIMARY KEY (hour, task, status)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS belfry_dates (
  task          VARCHAR(191) NOT NULL,
  business_date VARCHAR(10) NOT NULL,
  status        VARCHAR(16) NOT NULL,
  done          BOOLEAN NOT NULL,
  run_id        BIGINT NOT NULL,
  PRIMARY KEY (task, business_date)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS belfry_backfills (
  id         BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  task       VARCHAR(191) NOT NULL,
  first_date VARCHAR(10) NOT NULL,
  last_date  VARCHAR(10) NOT NULL,
  total      BIGINT NOT NULL,
  -- Those that are left, with spaces between.
  days       TEXT NOT NULL,
  params     MEDIUMTEXT NOT NULL,
  forced     BOOLEAN NOT NULL,
  who        VARCHAR(255) NOT NULL,
  run_id     BIGINT NOT NULL,
  -- It is running for as long as the lock with this token is held.
  lock_token VARCHAR(32) NOT NULL,
  KEY belfry_backfills_task (task, id)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS belfry_run_outputs (
  run_id BIGINT NOT NULL PRIMARY KEY,
  output MEDIUMBLOB NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS belfry_run_items (
  run_id  BIGINT NOT NULL,
  seq     BIGINT NOT NULL,
  item_id VARBINARY(191) NOT NULL,
  status  VARCHAR(16) NOT NULL,
  code    VARCHAR(64) NOT NULL,
  message VARCHAR(255) NOT NULL,
  PRIMARY KEY (run_id, seq)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

-- Writers to a queue's failures lock its row here first, which keeps belfry_causes exact.
CREATE TABLE IF NOT EXISTS belfry_queues (
  name  VARCHAR(191) NOT NULL PRIMARY KEY,
  epoch VARCHAR(32) NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS belfry_failures (
  id              BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  queue           VARCHAR(191) NOT NULL,
  item_id         VARBINARY(191) NOT NULL,
  state           VARCHAR(16) NOT NULL,
  attempts        BIGINT NOT NULL,
  code            VARCHAR(64) NOT NULL,
  last_error      VARCHAR(255) NOT NULL,
  cause           VARCHAR(16) NOT NULL,
  epoch           VARCHAR(32) NOT NULL,
  run_id          BIGINT NOT NULL,
  run_date        VARCHAR(10) NOT NULL,
  run_params      MEDIUMTEXT NOT NULL,
  must_ring       VARCHAR(32) NOT NULL,
  has_rung        VARCHAR(32) NOT NULL,
  first_failed_at DATETIME(6) NOT NULL,
  updated_at      DATETIME(6) NOT NULL,
  next_attempt_at DATETIME(6) NULL,
  UNIQUE KEY belfry_failures_item (queue, item_id),
  KEY belfry_failures_group (queue, state, cause, id),
  KEY belfry_failures_queue (queue, id),
  KEY belfry_failures_state (state, id),
  KEY belfry_failures_queue_state (queue, state, id),
  KEY belfry_failures_ring (must_ring, queue)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS belfry_causes (
  queue   VARCHAR(191) NOT NULL,
  state   VARCHAR(16) NOT NULL,
  cause   VARCHAR(16) NOT NULL,
  total   BIGINT NOT NULL,
  example VARCHAR(255) NOT NULL,
  PRIMARY KEY (queue, state, cause)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS belfry_notifications (
  id         BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  kind       VARCHAR(32) NOT NULL,
  subject    VARCHAR(191) NOT NULL,
  message    TEXT NOT NULL,
  path       VARCHAR(500) NOT NULL,
  failure_id BIGINT NOT NULL,
  created_at DATETIME(6) NOT NULL,
  -- Set once it has become an alert, or never will.
  alerted    BOOLEAN NOT NULL DEFAULT FALSE,
  KEY belfry_notifications_alerted (alerted, id)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

-- A user has read everything through read_through, and the single ones in belfry_reads.
CREATE TABLE IF NOT EXISTS belfry_readers (
  user_id      BIGINT NOT NULL PRIMARY KEY,
  read_through BIGINT NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS belfry_reads (
  notification_id BIGINT NOT NULL,
  user_id         BIGINT NOT NULL,
  PRIMARY KEY (notification_id, user_id)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
