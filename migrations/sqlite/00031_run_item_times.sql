-- +goose Up
ALTER TABLE belfry_run_items ADD COLUMN ended_at INTEGER NOT NULL DEFAULT 0;
CREATE INDEX belfry_run_items_item ON belfry_run_items (item_id, ended_at, run_id, seq);
