-- +goose Up
-- Wider than a label, so that a long one does not fail the application's INSERT.
ALTER TABLE belfry_inbox ADD COLUMN label VARCHAR(1000) NULL;
