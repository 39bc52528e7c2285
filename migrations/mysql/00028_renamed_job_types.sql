-- +goose Up
ALTER TABLE belfry_job_types
  -- Set on the row of a former name, whose jobs go to the new one.
  ADD COLUMN renamed_to VARCHAR(191) NOT NULL DEFAULT '',
  -- The name in the idempotency keys of its jobs, if that is not its own.
  ADD COLUMN key_name VARCHAR(191) NOT NULL DEFAULT '';
