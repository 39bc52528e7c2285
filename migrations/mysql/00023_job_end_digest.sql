-- +goose Up
-- Of a failed job: the quiet_until of the digest that counted it, which ties it to its notification.
ALTER TABLE belfry_job_ends ADD COLUMN digest BIGINT NOT NULL DEFAULT 0;
