-- +goose Up
CREATE TABLE belfry_tokens (
  id           INTEGER PRIMARY KEY AUTOINCREMENT,
  name         TEXT NOT NULL UNIQUE,
  secret_hash  TEXT NOT NULL UNIQUE,
  abilities    TEXT NOT NULL,
  pattern      TEXT NOT NULL,
  created_by   TEXT NOT NULL,
  created_at   DATETIME NOT NULL,
  expires_at   DATETIME,
  last_used_at DATETIME
);
