-- +goose Up
-- Set once a node serves. Its role cannot tell, since a program names its own.
ALTER TABLE belfry_nodes ADD COLUMN serving BOOLEAN NOT NULL DEFAULT FALSE;
