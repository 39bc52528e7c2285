-- +goose Up
CREATE TABLE belfry_reported_items (
  id       INTEGER PRIMARY KEY AUTOINCREMENT,
  queue    TEXT NOT NULL,
  item_id  BLOB NOT NULL,
  run_id   INTEGER NOT NULL,
  status   TEXT NOT NULL,
  code     TEXT NOT NULL,
  message  TEXT NOT NULL,
  ended_at INTEGER NOT NULL
);
CREATE INDEX belfry_reported_items_item ON belfry_reported_items (item_id, ended_at, id);
