-- +goose Up
-- What serve and tick have stored of each task, for the nodes that do not define it.
CREATE TABLE IF NOT EXISTS belfry_task_settings (
  task     VARCHAR(191) NOT NULL PRIMARY KEY,
  -- The host and file that answer for the task. It is retired when they no longer have it.
  origin   TEXT NOT NULL,
  settings MEDIUMTEXT NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

-- What each serving node has. The lists have spaces between their names.
CREATE TABLE IF NOT EXISTS belfry_node_tasks (
  node_id BIGINT NOT NULL PRIMARY KEY,
  origin  TEXT NOT NULL,
  labels  TEXT NOT NULL,
  defines MEDIUMTEXT NOT NULL,
  runs    MEDIUMTEXT NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

-- A trigger that could not run where or when it came. It waits while first_run_id is 0.
CREATE TABLE IF NOT EXISTS belfry_requests (
  id           BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  task         VARCHAR(191) NOT NULL,
  trigger_kind VARCHAR(16) NOT NULL,
  who          VARCHAR(255) NOT NULL,
  first_date   VARCHAR(10) NOT NULL,
  last_date    VARCHAR(10) NOT NULL,
  params       MEDIUMTEXT NOT NULL,
  forced       BOOLEAN NOT NULL,
  backfill_id  BIGINT NOT NULL,
  asked_at     DATETIME(6) NOT NULL,
  -- The business dates to run, with spaces between.
  days         TEXT NOT NULL,
  -- Set if the trigger was skipped and is to be made up. Otherwise its caller waits for it.
  make_up      BOOLEAN NOT NULL,
  node_id      BIGINT NOT NULL DEFAULT 0,
  first_run_id BIGINT NOT NULL DEFAULT 0,
  last_run_id  BIGINT NOT NULL DEFAULT 0,
  progress     MEDIUMTEXT NOT NULL,
  fault        VARCHAR(500) NOT NULL DEFAULT '',
  ended_at     DATETIME(6) NULL,
  KEY belfry_requests_open (ended_at, task)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
