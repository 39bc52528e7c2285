-- +goose Up
-- The highest fence that an attempt at a job of the type was given.
ALTER TABLE belfry_job_types ADD COLUMN fence BIGINT NOT NULL DEFAULT 0;
