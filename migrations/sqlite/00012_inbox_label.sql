-- +goose Up
ALTER TABLE belfry_inbox ADD COLUMN label TEXT NULL;
