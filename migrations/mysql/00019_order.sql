-- +goose Up
-- The jobs with an order key that have neither completed nor been cancelled.
-- Of each key, only the one with the lowest turn may run.
CREATE TABLE IF NOT EXISTS belfry_job_turns (
  job_id    BIGINT NOT NULL PRIMARY KEY,
  order_key VARBINARY(191) NOT NULL,
  turn      BIGINT NOT NULL,
  KEY belfry_job_turns_key (order_key, turn)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

-- Its one row is locked by whoever gives out turns or passes them on.
CREATE TABLE IF NOT EXISTS belfry_job_turn_counter (
  id        BIGINT NOT NULL PRIMARY KEY,
  last_turn BIGINT NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

-- Keys whose first job may still be blocked, because a lock was taken when the job before it ended.
CREATE TABLE IF NOT EXISTS belfry_job_handovers (
  id        BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  order_key VARBINARY(191) NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
