-- +goose Up
ALTER TABLE belfry_job_types ADD COLUMN service TEXT NOT NULL DEFAULT '';
