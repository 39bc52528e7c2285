-- +goose Up
CREATE TABLE IF NOT EXISTS belfry_users (
    id               BIGINT       NOT NULL AUTO_INCREMENT PRIMARY KEY,
    name             VARCHAR(64)  NOT NULL,
    role             VARCHAR(16)  NOT NULL,
    password_hash    VARCHAR(255) NOT NULL,
    password_version BIGINT       NOT NULL DEFAULT 1,
    created_at       DATETIME(6)  NOT NULL,
    UNIQUE KEY belfry_users_name (name)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

-- A session counts only while its password_version is the user's, so a sign-in
-- that races with a new password does not survive it.
CREATE TABLE IF NOT EXISTS belfry_sessions (
    token_hash       CHAR(64)    NOT NULL PRIMARY KEY,
    user_id          BIGINT      NOT NULL,
    password_version BIGINT      NOT NULL,
    expires_at       DATETIME(6) NOT NULL,
    KEY belfry_sessions_user (user_id),
    KEY belfry_sessions_expiry (expires_at)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

CREATE TABLE IF NOT EXISTS belfry_keys (
    name   VARCHAR(32)   NOT NULL PRIMARY KEY,
    secret VARBINARY(64) NOT NULL
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;

CREATE TABLE IF NOT EXISTS belfry_audit (
    id         BIGINT        NOT NULL AUTO_INCREMENT PRIMARY KEY,
    who        VARCHAR(191)  NOT NULL,
    action     VARCHAR(64)   NOT NULL,
    target     VARCHAR(255)  NOT NULL,
    detail     VARCHAR(1000) NOT NULL,
    created_at DATETIME(6)   NOT NULL,
    KEY belfry_audit_who (who, id),
    KEY belfry_audit_action (action, id),
    KEY belfry_audit_target (target, id)
) ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin;
