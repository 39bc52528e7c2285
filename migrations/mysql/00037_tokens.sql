-- +goose Up
CREATE TABLE IF NOT EXISTS belfry_tokens (
  id           BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  name         VARCHAR(64) NOT NULL,
  secret_hash  CHAR(64) NOT NULL,
  -- What it can do, with commas between, and the pattern that limits it, or ''.
  abilities    VARCHAR(191) NOT NULL,
  pattern      VARCHAR(191) NOT NULL,
  created_by   VARCHAR(191) NOT NULL,
  created_at   DATETIME(6) NOT NULL,
  expires_at   DATETIME(6) NULL,
  last_used_at DATETIME(6) NULL,
  UNIQUE KEY belfry_tokens_name (name),
  UNIQUE KEY belfry_tokens_secret (secret_hash)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
