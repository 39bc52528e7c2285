-- +goose Up
CREATE TABLE belfry_job_turns (
  job_id    INTEGER PRIMARY KEY,
  order_key BLOB NOT NULL,
  turn      INTEGER NOT NULL
);
CREATE INDEX belfry_job_turns_key ON belfry_job_turns (order_key, turn);

CREATE TABLE belfry_job_turn_counter (
  id        INTEGER PRIMARY KEY,
  last_turn INTEGER NOT NULL
);

CREATE TABLE belfry_job_handovers (
  id        INTEGER PRIMARY KEY AUTOINCREMENT,
  order_key BLOB NOT NULL
);
