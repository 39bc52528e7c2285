-- +goose Up
-- task starts after after_task. It is stored, since the node that ends a run may have neither.
CREATE TABLE IF NOT EXISTS belfry_chain_links (
  task       VARCHAR(191) NOT NULL,
  after_task VARCHAR(191) NOT NULL,
  PRIMARY KEY (task, after_task),
  KEY belfry_chain_links_after (after_task)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

-- How a task with links stands for a date. Whoever changes a row has locked the task.
CREATE TABLE IF NOT EXISTS belfry_chain_dates (
  task          VARCHAR(191) NOT NULL,
  business_date VARCHAR(10) NOT NULL,
  -- The tasks that have finished the date since this one last started for it, with spaces between them.
  finished      MEDIUMTEXT NOT NULL,
  -- Set while the task is to start, or to be retried.
  due_at        DATETIME(6) NULL,
  -- The number of the retry that is due or running, or 0.
  retries       BIGINT NOT NULL,
  -- The latest run, and the microseconds from its failure to a retry. Less than 0 is no retry.
  run_id        BIGINT NOT NULL,
  started_at    DATETIME(6) NULL,
  retry_delay   BIGINT NOT NULL,
  PRIMARY KEY (task, business_date),
  KEY belfry_chain_dates_due (due_at)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
