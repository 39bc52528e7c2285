-- +goose Up
-- What is wrong with a job type (kind 'job') or an item queue (kind 'item'). One that is well has no row.
CREATE TABLE IF NOT EXISTS belfry_queue_troubles (
  kind          VARCHAR(8) NOT NULL,
  name          VARCHAR(191) NOT NULL,
  -- The first attempts that have failed since the last success.
  failures      BIGINT NOT NULL,
  last_error    VARCHAR(500) NOT NULL,
  -- When the bell rang for the failures, and for a backlog.
  failing_since DATETIME(6) NULL,
  backlog_since DATETIME(6) NULL,
  updated_at    DATETIME(6) NOT NULL,
  PRIMARY KEY (kind, name)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
