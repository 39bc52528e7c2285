-- +goose Up
-- Its one row appears when alerts are first turned on. Whoever makes alerts locks it.
CREATE TABLE IF NOT EXISTS belfry_alerts (
  id BIGINT NOT NULL PRIMARY KEY
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

-- The time after an alert in which like ones are held, and the last of those.
CREATE TABLE IF NOT EXISTS belfry_alert_windows (
  kind    VARCHAR(32) NOT NULL,
  subject VARCHAR(191) NOT NULL,
  ends_at DATETIME(6) NOT NULL,
  held    BIGINT NOT NULL,
  message TEXT NOT NULL,
  path    VARCHAR(500) NOT NULL,
  last_at DATETIME(6) NOT NULL,
  PRIMARY KEY (kind, subject)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
