-- +goose Up
ALTER TABLE belfry_runs ADD COLUMN waited_since DATETIME;
ALTER TABLE belfry_runs ADD COLUMN waited_for INTEGER NOT NULL DEFAULT 0;
ALTER TABLE belfry_runs ADD COLUMN cpu_micros INTEGER;
ALTER TABLE belfry_runs ADD COLUMN max_rss_bytes INTEGER;

-- A run enters these only when it ends, which spares its start four writes.
CREATE INDEX belfry_runs_time ON belfry_runs (trigger_kind, status, started_at) WHERE status <> 'running';
CREATE INDEX belfry_runs_task_time ON belfry_runs (task, trigger_kind, status, started_at) WHERE status <> 'running';
CREATE INDEX belfry_runs_date_time ON belfry_runs (business_date, trigger_kind, status, started_at) WHERE status <> 'running';
CREATE INDEX belfry_runs_task_date_time ON belfry_runs (task, business_date, trigger_kind, status, started_at) WHERE status <> 'running';
