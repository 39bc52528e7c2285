-- +goose Up
-- The name in the job's idempotency key, if a rename has moved it from another type.
ALTER TABLE belfry_jobs ADD COLUMN key_name VARCHAR(191) NOT NULL DEFAULT '';
