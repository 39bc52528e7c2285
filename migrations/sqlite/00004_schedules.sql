-- +goose Up
CREATE TABLE belfry_schedules (
  kind           TEXT NOT NULL,
  name           TEXT NOT NULL,
  version        INTEGER NOT NULL DEFAULT 0,
  enabled        BOOLEAN NOT NULL DEFAULT TRUE,
  timing         TEXT NOT NULL,
  since          DATETIME NOT NULL,
  next_at        DATETIME NULL,
  former_timing  TEXT NOT NULL DEFAULT '',
  former_next_at DATETIME NULL,
  blocked_at     DATETIME NULL,
  last_at        DATETIME NULL,
  last_id        INTEGER NOT NULL DEFAULT 0,
  missed         INTEGER NOT NULL DEFAULT 0,
  watched_run_id INTEGER NOT NULL DEFAULT 0,
  retries        INTEGER NOT NULL DEFAULT 0,
  PRIMARY KEY (kind, name)
) WITHOUT ROWID;
