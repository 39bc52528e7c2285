-- +goose Up
ALTER TABLE belfry_job_ends ADD COLUMN digest INTEGER NOT NULL DEFAULT 0;
