-- +goose Up
ALTER TABLE belfry_runs
  -- Since when the run had waited for its lock, and the run that held the lock last, or 0.
  ADD COLUMN waited_since DATETIME(6) NULL,
  ADD COLUMN waited_for BIGINT NOT NULL DEFAULT 0,
  -- What its commands used, where that is known.
  ADD COLUMN cpu_micros BIGINT NULL,
  ADD COLUMN max_rss_bytes BIGINT NULL,
  -- Triggers and statuses are few, so a search reads a range for each pair, and four indexes serve every filter.
  ADD KEY belfry_runs_time (trigger_kind, status, started_at, id),
  ADD KEY belfry_runs_task_time (task, trigger_kind, status, started_at, id),
  ADD KEY belfry_runs_date_time (business_date, trigger_kind, status, started_at, id),
  ADD KEY belfry_runs_task_date_time (task, business_date, trigger_kind, status, started_at, id);
