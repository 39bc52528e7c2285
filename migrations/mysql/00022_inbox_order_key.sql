-- +goose Up
ALTER TABLE belfry_inbox ADD COLUMN order_key VARBINARY(1000) NULL;
