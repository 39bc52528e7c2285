-- +goose Up
-- The parked items of a notification that tells of several.
CREATE TABLE belfry_notification_items (
  notification_id INTEGER NOT NULL,
  failure_id      INTEGER NOT NULL,
  PRIMARY KEY (notification_id, failure_id)
) WITHOUT ROWID;
