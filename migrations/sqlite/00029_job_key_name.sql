-- +goose Up
ALTER TABLE belfry_jobs ADD COLUMN key_name TEXT NOT NULL DEFAULT '';
