-- +goose Up
CREATE TABLE belfry_queue_troubles (
  kind          TEXT NOT NULL,
  name          TEXT NOT NULL,
  failures      INTEGER NOT NULL,
  last_error    TEXT NOT NULL,
  failing_since DATETIME,
  backlog_since DATETIME,
  updated_at    DATETIME NOT NULL,
  PRIMARY KEY (kind, name)
);
