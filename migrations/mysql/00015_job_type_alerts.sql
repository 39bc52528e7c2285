-- +goose Up
ALTER TABLE belfry_job_types
  -- Set while belfry_queue_troubles counts failures of the type, so that a success need not look there.
  ADD COLUMN in_streak BOOLEAN NOT NULL DEFAULT FALSE,
  -- In microseconds. 0 stands for the default, and less for none.
  ADD COLUMN alert_wait BIGINT NOT NULL DEFAULT 0,
  -- When a pause last ended, or 0.
  ADD COLUMN resumed_at BIGINT NOT NULL DEFAULT 0;
