-- +goose Up
ALTER TABLE belfry_jobs ADD COLUMN order_key BLOB NOT NULL DEFAULT x'';
