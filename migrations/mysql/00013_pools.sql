-- +goose Up
-- The row that a node locks before it reports on a pool.
CREATE TABLE IF NOT EXISTS belfry_pools (
  name VARCHAR(191) NOT NULL PRIMARY KEY
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

-- What each node last said of a pool. A report with a down_since outlives its node.
CREATE TABLE IF NOT EXISTS belfry_pool_reports (
  pool       VARCHAR(191) NOT NULL,
  node_id    BIGINT NOT NULL,
  node_name  VARCHAR(255) NOT NULL,
  node_role  VARCHAR(32) NOT NULL,
  size       BIGINT NOT NULL,
  workers    MEDIUMTEXT NOT NULL,
  last_error TEXT NOT NULL,
  down_since DATETIME(6) NULL,
  seen_at    DATETIME(6) NOT NULL,
  PRIMARY KEY (pool, node_id)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

-- Since when the item's action has answered nothing but "later".
ALTER TABLE belfry_failures ADD COLUMN put_off_since DATETIME(6) NULL;

-- When a failed run has asked to be retried, with retry_in.
ALTER TABLE belfry_runs ADD COLUMN retry_at DATETIME(6) NULL;
