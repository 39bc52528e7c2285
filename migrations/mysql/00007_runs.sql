-- +goose Up
-- The settings with which a run started, for whichever node ends it. A run with the defaults has no row.
CREATE TABLE IF NOT EXISTS belfry_run_settings (
  run_id      BIGINT NOT NULL PRIMARY KEY,
  alert_after BIGINT NOT NULL,
  dated       BOOLEAN NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

-- The nodes that were declared dead, for a day. node_id was the node's id in belfry_nodes.
CREATE TABLE IF NOT EXISTS belfry_lost_nodes (
  node_id    BIGINT NOT NULL PRIMARY KEY,
  name       VARCHAR(255) NOT NULL,
  role       VARCHAR(32) NOT NULL,
  version    VARCHAR(64) NOT NULL,
  started_at DATETIME(6) NOT NULL,
  seen_at    DATETIME(6) NOT NULL,
  lost_at    DATETIME(6) NOT NULL,
  KEY belfry_lost_nodes_time (lost_at)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
