-- A job's status is where its id is: in belfry_job_queue, in a claim, or in
-- belfry_job_ends. So a job that succeeds never rewrites its row or an index.
-- Times in BIGINT columns are microseconds since 1970.

-- +goose Up
-- Every change to a type's jobs locks its row here first.
CREATE TABLE IF NOT EXISTS belfry_job_types (
  id           BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  name         VARCHAR(191) NOT NULL,
  paused       BOOLEAN NOT NULL DEFAULT FALSE,
  priority     BIGINT NOT NULL,
  max_attempts BIGINT NOT NULL,
  is_unique    BOOLEAN NOT NULL DEFAULT FALSE,
  concurrency  BIGINT NOT NULL DEFAULT 0,
  defined      BOOLEAN NOT NULL DEFAULT FALSE,
  served_at    DATETIME(6) NULL,
  -- No pending job is due before this.
  next_due     BIGINT NOT NULL DEFAULT 0,
  pending      BIGINT NOT NULL DEFAULT 0,
  processing   BIGINT NOT NULL DEFAULT 0,
  completed    BIGINT NOT NULL DEFAULT 0,
  failed       BIGINT NOT NULL DEFAULT 0,
  cancelled    BIGINT NOT NULL DEFAULT 0,
  UNIQUE KEY belfry_job_types_name (name)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS belfry_jobs (
  id           BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  type_id      BIGINT NOT NULL,
  -- Priority and due time in one number that sorts by both.
  place        BIGINT NOT NULL,
  -- Those that have failed.
  attempts     BIGINT NOT NULL DEFAULT 0,
  -- 0 stands for the type's.
  max_attempts BIGINT NOT NULL,
  unique_key   VARBINARY(191) NOT NULL,
  code         VARCHAR(64) NOT NULL DEFAULT '',
  last_error   VARCHAR(500) NOT NULL DEFAULT '',
  -- Set while the job is failed.
  cause        VARCHAR(16) NOT NULL DEFAULT '',
  merged_into  BIGINT NOT NULL DEFAULT 0,
  created_at   BIGINT NOT NULL,
  payload      MEDIUMBLOB NOT NULL,
  KEY belfry_jobs_type (type_id, id),
  KEY belfry_jobs_key (unique_key, type_id, id),
  KEY belfry_jobs_cause (cause, type_id, id)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS belfry_job_queue (
  type_id BIGINT NOT NULL,
  place   BIGINT NOT NULL,
  job_id  BIGINT NOT NULL,
  PRIMARY KEY (type_id, place, job_id)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

-- One row holds all the jobs of a type that one crew of workers is processing.
CREATE TABLE IF NOT EXISTS belfry_job_claims (
  type_id    BIGINT NOT NULL,
  crew       VARCHAR(32) NOT NULL,
  node_id    BIGINT NOT NULL,
  node_name  VARCHAR(255) NOT NULL,
  cancelling BOOLEAN NOT NULL,
  jobs       MEDIUMBLOB NOT NULL,
  PRIMARY KEY (type_id, crew)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS belfry_job_ends (
  type_id    BIGINT NOT NULL,
  -- 1 completed, 2 failed, 3 cancelled.
  status     SMALLINT NOT NULL DEFAULT 1,
  job_id     BIGINT NOT NULL,
  attempts   BIGINT NOT NULL DEFAULT 1,
  started_at BIGINT NOT NULL,
  ended_at   BIGINT NOT NULL,
  result     MEDIUMBLOB NULL,
  PRIMARY KEY (type_id, status, job_id)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS belfry_job_attempts (
  job_id     BIGINT NOT NULL,
  number     BIGINT NOT NULL,
  node_name  VARCHAR(255) NOT NULL,
  due_at     DATETIME(6) NOT NULL,
  started_at DATETIME(6) NOT NULL,
  ended_at   DATETIME(6) NOT NULL,
  status     VARCHAR(16) NOT NULL,
  code       VARCHAR(64) NOT NULL,
  message    VARCHAR(500) NOT NULL,
  output     MEDIUMBLOB NOT NULL,
  PRIMARY KEY (job_id, number)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS belfry_job_keys (
  type_id       BIGINT NOT NULL,
  unique_key    VARBINARY(191) NOT NULL,
  pending_id    BIGINT NOT NULL,
  processing_id BIGINT NOT NULL,
  PRIMARY KEY (type_id, unique_key)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS belfry_job_causes (
  type_id BIGINT NOT NULL,
  cause   VARCHAR(16) NOT NULL,
  total   BIGINT NOT NULL,
  example VARCHAR(500) NOT NULL,
  PRIMARY KEY (type_id, cause)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

-- The failed jobs of a type that the bell has not yet told of.
CREATE TABLE IF NOT EXISTS belfry_job_digests (
  type_id     BIGINT NOT NULL PRIMARY KEY,
  quiet_until BIGINT NOT NULL,
  total       BIGINT NOT NULL,
  last_id     BIGINT NOT NULL,
  last_error  VARCHAR(500) NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

CREATE TABLE IF NOT EXISTS belfry_job_imports (
  fingerprint VARCHAR(64) NOT NULL PRIMARY KEY,
  created_at  DATETIME(6) NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

-- The only table that applications write. Its columns are wider than Belfry's
-- limits, so that a bad value becomes a failed job instead of being cut short.
CREATE TABLE IF NOT EXISTS belfry_inbox (
  id            BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  type          VARCHAR(255) NOT NULL,
  payload       LONGTEXT NULL,
  unique_key    VARBINARY(1000) NULL,
  priority      BIGINT NULL,
  max_attempts  BIGINT NULL,
  delay_seconds BIGINT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
