-- +goose Up
-- One row, for what concerns every node: the environment, the latest hold and the latest request to reload.
CREATE TABLE IF NOT EXISTS belfry_control (
  id          BIGINT NOT NULL PRIMARY KEY,
  -- Random, and new with each change of the environment or the hold.
  revision    BIGINT NOT NULL DEFAULT 0,
  environment VARCHAR(191) NOT NULL DEFAULT '',
  held        BOOLEAN NOT NULL DEFAULT FALSE,
  held_since  DATETIME(6) NULL,
  -- When the hold expires or, once it is over, when it ended. NULL for one that does not expire.
  held_until  DATETIME(6) NULL,
  held_by     VARCHAR(255) NOT NULL DEFAULT '',
  hold_reason VARCHAR(500) NOT NULL DEFAULT '',
  reloads     BIGINT NOT NULL DEFAULT 0,
  reload_at   DATETIME(6) NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

INSERT IGNORE INTO belfry_control (id) VALUES (1);

-- When a pause of a task, a job type or a service ends by itself.
CREATE TABLE IF NOT EXISTS belfry_pause_ends (
  kind    VARCHAR(16) NOT NULL,
  name    VARCHAR(191) NOT NULL,
  ends_at DATETIME(6) NOT NULL,
  PRIMARY KEY (kind, name)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

-- Each serving node's answer to the latest request to reload that it has seen.
CREATE TABLE IF NOT EXISTS belfry_reloads (
  node_id BIGINT NOT NULL PRIMARY KEY,
  number  BIGINT NOT NULL,
  refused BOOLEAN NOT NULL,
  message MEDIUMTEXT NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
