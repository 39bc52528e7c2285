-- +goose Up
-- The parked items of a notification that tells of several.
CREATE TABLE IF NOT EXISTS belfry_notification_items (
  notification_id BIGINT NOT NULL,
  failure_id      BIGINT NOT NULL,
  PRIMARY KEY (notification_id, failure_id)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
