-- +goose Up
ALTER TABLE belfry_job_queue ADD COLUMN unblocked_at INTEGER NOT NULL DEFAULT 0;
