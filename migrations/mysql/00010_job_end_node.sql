-- +goose Up
-- The node of the job's last attempt, which has no row in belfry_job_attempts if it went well in silence.
ALTER TABLE belfry_job_ends ADD COLUMN node_name VARCHAR(255) NOT NULL DEFAULT '';
