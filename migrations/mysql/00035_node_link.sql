-- +goose Up
-- A hash of the node's host and of the address by which it reaches the database.
ALTER TABLE belfry_nodes ADD COLUMN link VARCHAR(64) NOT NULL DEFAULT '';
