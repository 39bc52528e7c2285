-- +goose Up
ALTER TABLE belfry_run_items
  -- Microseconds since 1970, or 0 in a row of the first release.
  ADD COLUMN ended_at BIGINT NOT NULL DEFAULT 0,
  ADD KEY belfry_run_items_item (item_id, ended_at, run_id, seq);
