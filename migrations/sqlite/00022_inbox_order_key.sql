-- +goose Up
ALTER TABLE belfry_inbox ADD COLUMN order_key TEXT NULL;
