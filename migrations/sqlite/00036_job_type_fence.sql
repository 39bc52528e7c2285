-- +goose Up
ALTER TABLE belfry_job_types ADD COLUMN fence INTEGER NOT NULL DEFAULT 0;
