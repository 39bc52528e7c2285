-- +goose Up
-- An audit entry's details as JSON. Entries of the first release have none.
CREATE TABLE IF NOT EXISTS belfry_audit_details (
  entry_id BIGINT NOT NULL PRIMARY KEY,
  details  MEDIUMBLOB NOT NULL
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

-- The names by which an audit entry is found: the id of each job or item that it
-- changed, and its target in lower case, which has the record_id 0.
CREATE TABLE IF NOT EXISTS belfry_audit_names (
  entry_id  BIGINT NOT NULL,
  record_id BIGINT NOT NULL,
  queue     VARBINARY(191) NOT NULL,
  name      VARBINARY(255) NOT NULL,
  PRIMARY KEY (entry_id, record_id),
  KEY belfry_audit_names_name (name, entry_id)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

-- An action on many jobs or items. request and progress are JSON. node_id is the
-- node that works on it, or 0, and entry_id its audit entry, or 0.
CREATE TABLE IF NOT EXISTS belfry_bulk_actions (
  id         BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  state      VARCHAR(16) NOT NULL,
  who        VARCHAR(191) NOT NULL,
  request    MEDIUMBLOB NOT NULL,
  progress   MEDIUMBLOB NOT NULL,
  node_id    BIGINT NOT NULL,
  entry_id   BIGINT NOT NULL,
  updated_at DATETIME(6) NOT NULL,
  KEY belfry_bulk_actions_state (state, updated_at)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

-- The records that an action has yet to take: a JSON array of ids, and the status that they were counted in.
CREATE TABLE IF NOT EXISTS belfry_bulk_batches (
  action_id BIGINT NOT NULL,
  number    BIGINT NOT NULL,
  status    VARCHAR(16) NOT NULL,
  ids       BLOB NOT NULL,
  PRIMARY KEY (action_id, number)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
