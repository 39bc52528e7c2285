-- +goose Up
CREATE TABLE belfry_long_runs (
  day    INTEGER NOT NULL,
  run_id INTEGER NOT NULL,
  PRIMARY KEY (day, run_id)
) WITHOUT ROWID;
