-- +goose Up
CREATE TABLE belfry_chain_links (
  task       TEXT NOT NULL,
  after_task TEXT NOT NULL,
  PRIMARY KEY (task, after_task)
) WITHOUT ROWID;
CREATE INDEX belfry_chain_links_after ON belfry_chain_links (after_task);

CREATE TABLE belfry_chain_dates (
  task          TEXT NOT NULL,
  business_date TEXT NOT NULL,
  finished      TEXT NOT NULL,
  due_at        DATETIME,
  retries       INTEGER NOT NULL,
  run_id        INTEGER NOT NULL,
  started_at    DATETIME,
  retry_delay   INTEGER NOT NULL,
  PRIMARY KEY (task, business_date)
) WITHOUT ROWID;
CREATE INDEX belfry_chain_dates_due ON belfry_chain_dates (due_at);
