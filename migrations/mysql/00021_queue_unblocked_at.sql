-- +goose Up
-- When the job stopped waiting for an earlier one with its order key, or 0.
ALTER TABLE belfry_job_queue ADD COLUMN unblocked_at BIGINT NOT NULL DEFAULT 0;
