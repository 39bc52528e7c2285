-- +goose Up
ALTER TABLE belfry_tasks
  -- Set on the row of a former name, under which nothing starts.
  ADD COLUMN renamed_to VARCHAR(191) NOT NULL DEFAULT '',
  -- Set once its state has gone to the new name.
  ADD COLUMN carried_over BOOLEAN NOT NULL DEFAULT FALSE;
