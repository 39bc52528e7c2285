-- +goose Up
-- An audit entry's details as JSON. Entries of the first release have none.
CREATE TABLE belfry_audit_details (
  entry_id INTEGER PRIMARY KEY,
  details  BLOB NOT NULL
);

-- The names by which an audit entry is found: the id of each job or item that it
-- changed, and its target in lower case, which has the record_id 0.
CREATE TABLE belfry_audit_names (
  entry_id  INTEGER NOT NULL,
  record_id INTEGER NOT NULL,
  queue     BLOB NOT NULL,
  name      BLOB NOT NULL,
  PRIMARY KEY (entry_id, record_id)
) WITHOUT ROWID;
CREATE INDEX belfry_audit_names_name ON belfry_audit_names (name, entry_id);

-- An action on many jobs or items. request and progress are JSON. node_id is the
-- node that works on it, or 0, and entry_id its audit entry, or 0.
CREATE TABLE belfry_bulk_actions (
  id         INTEGER PRIMARY KEY AUTOINCREMENT,
  state      TEXT NOT NULL,
  who        TEXT NOT NULL,
  request    BLOB NOT NULL,
  progress   BLOB NOT NULL,
  node_id    INTEGER NOT NULL,
  entry_id   INTEGER NOT NULL,
  updated_at DATETIME NOT NULL
);
CREATE INDEX belfry_bulk_actions_state ON belfry_bulk_actions (state, updated_at);

-- The records that an action has yet to take: a JSON array of ids, and the status that they were counted in.
CREATE TABLE belfry_bulk_batches (
  action_id INTEGER NOT NULL,
  number    INTEGER NOT NULL,
  status    TEXT NOT NULL,
  ids       BLOB NOT NULL,
  PRIMARY KEY (action_id, number)
);
