-- +goose Up
-- The runs that took long or waited for their lock, once for each day that they touch. The timeline finds them here.
CREATE TABLE IF NOT EXISTS belfry_long_runs (
  -- Days since 1970.
  day    BIGINT NOT NULL,
  run_id BIGINT NOT NULL,
  PRIMARY KEY (day, run_id)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
