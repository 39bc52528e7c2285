-- +goose Up
ALTER TABLE belfry_job_types ADD COLUMN renamed_to TEXT NOT NULL DEFAULT '';
ALTER TABLE belfry_job_types ADD COLUMN key_name TEXT NOT NULL DEFAULT '';
