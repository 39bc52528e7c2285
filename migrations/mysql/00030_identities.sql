-- +goose Up
-- The users who sign in through an OpenID provider. The digest is that of the issuer and the subject.
CREATE TABLE IF NOT EXISTS belfry_identities (
  user_id BIGINT NOT NULL PRIMARY KEY,
  digest  CHAR(64) NOT NULL,
  UNIQUE KEY belfry_identities_digest (digest)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;
