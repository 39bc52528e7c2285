-- +goose Up
ALTER TABLE belfry_tasks ADD COLUMN renamed_to TEXT NOT NULL DEFAULT '';
ALTER TABLE belfry_tasks ADD COLUMN carried_over BOOLEAN NOT NULL DEFAULT FALSE;
