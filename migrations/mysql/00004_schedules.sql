-- +goose Up
-- Every change that decides a firing raises version, and is conditional on it.
CREATE TABLE IF NOT EXISTS belfry_schedules (
  kind           VARCHAR(16) NOT NULL,
  name           VARCHAR(191) NOT NULL,
  version        BIGINT NOT NULL DEFAULT 0,
  enabled        BOOLEAN NOT NULL DEFAULT TRUE,
  -- The zone, a space and the expression.
  timing         VARCHAR(1000) NOT NULL,
  -- When it was first seen, last enabled or given this timing.
  since          DATETIME(6) NOT NULL,
  next_at        DATETIME(6) NULL,
  former_timing  VARCHAR(1000) NOT NULL DEFAULT '',
  former_next_at DATETIME(6) NULL,
  -- When a node last tried to fire next_at and could not.
  blocked_at     DATETIME(6) NULL,
  last_at        DATETIME(6) NULL,
  -- The run or the job.
  last_id        BIGINT NOT NULL DEFAULT 0,
  missed         BIGINT NOT NULL DEFAULT 0,
  -- The run that is run again if it fails, and how many retries led to it.
  watched_run_id BIGINT NOT NULL DEFAULT 0,
  retries        BIGINT NOT NULL DEFAULT 0,
  PRIMARY KEY (kind, name)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
