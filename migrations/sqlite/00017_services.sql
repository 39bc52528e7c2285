-- +goose Up
CREATE TABLE belfry_services (
  name            TEXT NOT NULL PRIMARY KEY,
  rate_count      INTEGER NOT NULL DEFAULT 0,
  rate_per        INTEGER NOT NULL DEFAULT 0,
  burst           INTEGER NOT NULL DEFAULT 1,
  concurrency     INTEGER NOT NULL DEFAULT 0,
  break_after     INTEGER NOT NULL DEFAULT 0,
  probe           INTEGER NOT NULL DEFAULT 0,
  down_on         TEXT NOT NULL DEFAULT '',
  paused          BOOLEAN NOT NULL DEFAULT FALSE,
  starts          INTEGER NOT NULL DEFAULT 0,
  next_start      INTEGER NOT NULL DEFAULT 0,
  period_began    INTEGER NOT NULL DEFAULT 0,
  period_starts   INTEGER NOT NULL DEFAULT 0,
  previous_starts INTEGER NOT NULL DEFAULT 0,
  last_side       TEXT NOT NULL DEFAULT '',
  side_since      INTEGER NOT NULL DEFAULT 0,
  yield_until     INTEGER NOT NULL DEFAULT 0,
  held_until      INTEGER NOT NULL DEFAULT 0,
  failures        INTEGER NOT NULL DEFAULT 0,
  last_error      TEXT NOT NULL DEFAULT '',
  answered_at     INTEGER NOT NULL DEFAULT 0,
  outdated_call   INTEGER NOT NULL DEFAULT 0,
  recovered_call  INTEGER NOT NULL DEFAULT 0,
  down_since      INTEGER NOT NULL DEFAULT 0,
  reopened_at     INTEGER NOT NULL DEFAULT 0,
  next_probe      INTEGER NOT NULL DEFAULT 0,
  probe_tried_at  INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE belfry_service_calls (
  service TEXT NOT NULL,
  number  INTEGER NOT NULL,
  run_id  INTEGER NOT NULL,
  PRIMARY KEY (service, number)
);

CREATE TABLE belfry_service_failures (
  kind        TEXT NOT NULL,
  owner       TEXT NOT NULL,
  id          INTEGER NOT NULL,
  service     TEXT NOT NULL,
  tried_at    INTEGER NOT NULL,
  may_probe   BOOLEAN NOT NULL,
  outage_over BOOLEAN NOT NULL,
  PRIMARY KEY (kind, owner, id)
);
CREATE INDEX belfry_service_failures_service ON belfry_service_failures (service, tried_at);
