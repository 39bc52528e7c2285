-- +goose Up
-- The attempts that an application's own loop has reported.
CREATE TABLE IF NOT EXISTS belfry_reported_items (
  id       BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  queue    VARCHAR(191) NOT NULL,
  item_id  VARBINARY(191) NOT NULL,
  -- 0 unless the loop was part of a run.
  run_id   BIGINT NOT NULL,
  status   VARCHAR(16) NOT NULL,
  code     VARCHAR(64) NOT NULL,
  message  VARCHAR(255) NOT NULL,
  -- Microseconds since 1970.
  ended_at BIGINT NOT NULL,
  KEY belfry_reported_items_item (item_id, ended_at, id)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
