-- +goose Up
ALTER TABLE belfry_jobs ADD COLUMN order_key VARBINARY(191) NOT NULL DEFAULT '';
