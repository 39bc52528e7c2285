-- +goose Up
-- A person's request to run parked items of one task, date and params again. request_key
-- is set while items are being added, and run_id once the run has started.
CREATE TABLE IF NOT EXISTS belfry_retries (
  id          BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  queue       VARCHAR(191) NOT NULL,
  run_date    VARCHAR(10) NOT NULL,
  run_params  MEDIUMTEXT NOT NULL,
  who         VARCHAR(255) NOT NULL,
  request_key VARCHAR(64) NOT NULL,
  node_id     BIGINT NOT NULL,
  run_id      BIGINT NOT NULL,
  starts      BIGINT NOT NULL,
  created_at  DATETIME(6) NOT NULL,
  updated_at  DATETIME(6) NOT NULL,
  KEY belfry_retries_request (request_key),
  KEY belfry_retries_run (run_id)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

-- The items that a retry has yet to try. Their records stay as they are until then.
CREATE TABLE IF NOT EXISTS belfry_retry_items (
  failure_id BIGINT NOT NULL PRIMARY KEY,
  retry_id   BIGINT NOT NULL,
  KEY belfry_retry_items_retry (retry_id)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
