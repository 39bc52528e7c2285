-- +goose Up
CREATE TABLE belfry_job_types (
  id           INTEGER PRIMARY KEY AUTOINCREMENT,
  name         TEXT NOT NULL,
  paused       BOOLEAN NOT NULL DEFAULT FALSE,
  priority     INTEGER NOT NULL,
  max_attempts INTEGER NOT NULL,
  is_unique    BOOLEAN NOT NULL DEFAULT FALSE,
  concurrency  INTEGER NOT NULL DEFAULT 0,
  defined      BOOLEAN NOT NULL DEFAULT FALSE,
  served_at    DATETIME NULL,
  next_due     INTEGER NOT NULL DEFAULT 0,
  pending      INTEGER NOT NULL DEFAULT 0,
  processing   INTEGER NOT NULL DEFAULT 0,
  completed    INTEGER NOT NULL DEFAULT 0,
  failed       INTEGER NOT NULL DEFAULT 0,
  cancelled    INTEGER NOT NULL DEFAULT 0
);
CREATE UNIQUE INDEX belfry_job_types_name ON belfry_job_types (name);

CREATE TABLE belfry_jobs (
  id           INTEGER PRIMARY KEY AUTOINCREMENT,
  type_id      INTEGER NOT NULL,
  place        INTEGER NOT NULL,
  attempts     INTEGER NOT NULL DEFAULT 0,
  max_attempts INTEGER NOT NULL,
  unique_key   BLOB NOT NULL,
  code         TEXT NOT NULL DEFAULT '',
  last_error   TEXT NOT NULL DEFAULT '',
  cause        TEXT NOT NULL DEFAULT '',
  merged_into  INTEGER NOT NULL DEFAULT 0,
  created_at   INTEGER NOT NULL,
  payload      BLOB NOT NULL
);
CREATE INDEX belfry_jobs_type ON belfry_jobs (type_id, id);
CREATE INDEX belfry_jobs_key ON belfry_jobs (unique_key, type_id, id);
CREATE INDEX belfry_jobs_cause ON belfry_jobs (cause, type_id, id);

CREATE TABLE belfry_job_queue (
  type_id INTEGER NOT NULL,
  place   INTEGER NOT NULL,
  job_id  INTEGER NOT NULL,
  PRIMARY KEY (type_id, place, job_id)
) WITHOUT ROWID;

CREATE TABLE belfry_job_claims (
  type_id    INTEGER NOT NULL,
  crew       TEXT NOT NULL,
  node_id    INTEGER NOT NULL,
  node_name  TEXT NOT NULL,
  cancelling BOOLEAN NOT NULL,
  jobs       BLOB NOT NULL,
  PRIMARY KEY (type_id, crew)
);

CREATE TABLE belfry_job_ends (
  type_id    INTEGER NOT NULL,
  status     INTEGER NOT NULL DEFAULT 1,
  job_id     INTEGER NOT NULL,
  attempts   INTEGER NOT NULL DEFAULT 1,
  started_at INTEGER NOT NULL,
  ended_at   INTEGER NOT NULL,
  result     BLOB NULL,
  PRIMARY KEY (type_id, status, job_id)
) WITHOUT ROWID;

CREATE TABLE belfry_job_attempts (
  job_id     INTEGER NOT NULL,
  number     INTEGER NOT NULL,
  node_name  TEXT NOT NULL,
  due_at     DATETIME NOT NULL,
  started_at DATETIME NOT NULL,
  ended_at   DATETIME NOT NULL,
  status     TEXT NOT NULL,
  code       TEXT NOT NULL,
  message    TEXT NOT NULL,
  output     BLOB NOT NULL,
  PRIMARY KEY (job_id, number)
);

CREATE TABLE belfry_job_keys (
  type_id       INTEGER NOT NULL,
  unique_key    BLOB NOT NULL,
  pending_id    INTEGER NOT NULL,
  processing_id INTEGER NOT NULL,
  PRIMARY KEY (type_id, unique_key)
) WITHOUT ROWID;

CREATE TABLE belfry_job_causes (
  type_id INTEGER NOT NULL,
  cause   TEXT NOT NULL,
  total   INTEGER NOT NULL,
  example TEXT NOT NULL,
  PRIMARY KEY (type_id, cause)
) WITHOUT ROWID;

CREATE TABLE belfry_job_digests (
  type_id     INTEGER PRIMARY KEY,
  quiet_until INTEGER NOT NULL,
  total       INTEGER NOT NULL,
  last_id     INTEGER NOT NULL,
  last_error  TEXT NOT NULL
);

CREATE TABLE belfry_job_imports (
  fingerprint TEXT NOT NULL PRIMARY KEY,
  created_at  DATETIME NOT NULL
) WITHOUT ROWID;

CREATE TABLE belfry_inbox (
  id            INTEGER PRIMARY KEY AUTOINCREMENT,
  type          TEXT NOT NULL,
  payload       TEXT NULL,
  unique_key    BLOB NULL,
  priority      INTEGER NULL CHECK (typeof(priority) IN ('integer', 'null')),
  max_attempts  INTEGER NULL CHECK (typeof(max_attempts) IN ('integer', 'null')),
  delay_seconds INTEGER NULL CHECK (typeof(delay_seconds) IN ('integer', 'null'))
);
