-- +goose Up
CREATE TABLE belfry_identities (
  user_id INTEGER NOT NULL PRIMARY KEY,
  digest  TEXT NOT NULL UNIQUE
);
