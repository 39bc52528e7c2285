-- +goose Up
CREATE TABLE belfry_alerts (
  id INTEGER PRIMARY KEY
);

CREATE TABLE belfry_alert_windows (
  kind    TEXT NOT NULL,
  subject TEXT NOT NULL,
  ends_at DATETIME NOT NULL,
  held    INTEGER NOT NULL,
  message TEXT NOT NULL,
  path    TEXT NOT NULL,
  last_at DATETIME NOT NULL,
  PRIMARY KEY (kind, subject)
) WITHOUT ROWID;
