-- +goose Up
CREATE TABLE belfry_control (
  id          INTEGER NOT NULL PRIMARY KEY,
  revision    INTEGER NOT NULL DEFAULT 0,
  environment TEXT NOT NULL DEFAULT '',
  held        BOOLEAN NOT NULL DEFAULT FALSE,
  held_since  DATETIME,
  held_until  DATETIME,
  held_by     TEXT NOT NULL DEFAULT '',
  hold_reason TEXT NOT NULL DEFAULT '',
  reloads     INTEGER NOT NULL DEFAULT 0,
  reload_at   DATETIME
);

INSERT INTO belfry_control (id) VALUES (1);

CREATE TABLE belfry_pause_ends (
  kind    TEXT NOT NULL,
  name    TEXT NOT NULL,
  ends_at DATETIME NOT NULL,
  PRIMARY KEY (kind, name)
) WITHOUT ROWID;

CREATE TABLE belfry_reloads (
  node_id INTEGER NOT NULL PRIMARY KEY,
  number  INTEGER NOT NULL,
  refused BOOLEAN NOT NULL,
  message TEXT NOT NULL
);
