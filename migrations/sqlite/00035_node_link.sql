-- +goose Up
ALTER TABLE belfry_nodes ADD COLUMN link TEXT NOT NULL DEFAULT '';
