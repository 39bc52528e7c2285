-- +goose Up
ALTER TABLE belfry_job_ends ADD COLUMN node_name TEXT NOT NULL DEFAULT '';
