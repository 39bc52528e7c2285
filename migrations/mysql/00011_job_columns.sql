-- +goose Up
ALTER TABLE belfry_jobs
  ADD COLUMN label VARCHAR(191) NOT NULL DEFAULT '',
  -- Since when every attempt has answered "later", or 0.
  ADD COLUMN later_since BIGINT NOT NULL DEFAULT 0,
  -- When a person last retried the job after it had ended, or 0, and the number of the attempt after that.
  ADD COLUMN retried_at BIGINT NOT NULL DEFAULT 0,
  ADD COLUMN retried_attempt BIGINT NOT NULL DEFAULT 0;
