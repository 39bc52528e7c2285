-- Times and durations in BIGINT columns are microseconds.

-- +goose Up
-- A service's settings and its state. Whoever starts a call, or reports its end, locks the row.
CREATE TABLE IF NOT EXISTS belfry_services (
  name            VARCHAR(191) NOT NULL PRIMARY KEY,
  rate_count      BIGINT NOT NULL DEFAULT 0,
  rate_per        BIGINT NOT NULL DEFAULT 0,
  burst           BIGINT NOT NULL DEFAULT 1,
  concurrency     BIGINT NOT NULL DEFAULT 0,
  break_after     BIGINT NOT NULL DEFAULT 0,
  probe           BIGINT NOT NULL DEFAULT 0,
  -- A code a line.
  down_on         VARCHAR(4200) NOT NULL DEFAULT '',
  paused          BOOLEAN NOT NULL DEFAULT FALSE,
  -- Calls are numbered as they start, and this is the latest.
  starts          BIGINT NOT NULL DEFAULT 0,
  -- When the next start is due if there is no burst.
  next_start      BIGINT NOT NULL DEFAULT 0,
  -- Starts are counted by the minute, or by the rate's longer period.
  period_began    BIGINT NOT NULL DEFAULT 0,
  period_starts   BIGINT NOT NULL DEFAULT 0,
  previous_starts BIGINT NOT NULL DEFAULT 0,
  -- Jobs or runs: which made the latest starts, since when, and until when they leave the next to the others.
  last_side       VARCHAR(8) NOT NULL DEFAULT '',
  side_since      BIGINT NOT NULL DEFAULT 0,
  yield_until     BIGINT NOT NULL DEFAULT 0,
  -- Set by a 429.
  held_until      BIGINT NOT NULL DEFAULT 0,
  failures        BIGINT NOT NULL DEFAULT 0,
  last_error      VARCHAR(500) NOT NULL DEFAULT '',
  answered_at     BIGINT NOT NULL DEFAULT 0,
  -- Calls up to this number are older than what is known of the service, and cannot turn it up or down.
  outdated_call   BIGINT NOT NULL DEFAULT 0,
  -- The latest call when the last outage ended.
  recovered_call  BIGINT NOT NULL DEFAULT 0,
  -- 0 while it is up.
  down_since      BIGINT NOT NULL DEFAULT 0,
  -- When an outage or a pause last ended.
  reopened_at     BIGINT NOT NULL DEFAULT 0,
  next_probe      BIGINT NOT NULL DEFAULT 0,
  -- When the work of the latest probe had been tried before.
  probe_tried_at  BIGINT NOT NULL DEFAULT 0
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

-- The calls that runs and their items are making. One counts only while its run is running.
CREATE TABLE IF NOT EXISTS belfry_service_calls (
  service VARCHAR(191) NOT NULL,
  number  BIGINT NOT NULL,
  run_id  BIGINT NOT NULL,
  PRIMARY KEY (service, number)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

-- The jobs, parked items and runs that failed with a code of down_on. owner is their job type or task.
CREATE TABLE IF NOT EXISTS belfry_service_failures (
  kind        VARCHAR(8) NOT NULL,
  owner       VARCHAR(191) NOT NULL,
  id          BIGINT NOT NULL,
  service     VARCHAR(191) NOT NULL,
  tried_at    BIGINT NOT NULL,
  -- It may be a probe before its back-off has ended.
  may_probe   BOOLEAN NOT NULL,
  -- The outage has ended, and with it the back-off.
  outage_over BOOLEAN NOT NULL,
  PRIMARY KEY (kind, owner, id),
  KEY belfry_service_failures_service (service, tried_at)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
