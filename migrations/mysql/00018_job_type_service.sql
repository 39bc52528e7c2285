-- +goose Up
ALTER TABLE belfry_job_types ADD COLUMN service VARCHAR(191) NOT NULL DEFAULT '';
