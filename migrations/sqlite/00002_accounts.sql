-- +goose Up
-- AUTOINCREMENT keeps a new user from inheriting a removed one's id.
CREATE TABLE belfry_users (
    id               INTEGER  PRIMARY KEY AUTOINCREMENT,
    name             TEXT     NOT NULL UNIQUE,
    role             TEXT     NOT NULL,
    password_hash    TEXT     NOT NULL,
    password_version INTEGER  NOT NULL DEFAULT 1,
    created_at       DATETIME NOT NULL
);

-- A session counts only while its password_version is the user's, so a sign-in
-- that races with a new password does not survive it.
CREATE TABLE belfry_sessions (
    token_hash       TEXT     NOT NULL PRIMARY KEY,
    user_id          INTEGER  NOT NULL,
    password_version INTEGER  NOT NULL,
    expires_at       DATETIME NOT NULL
);
CREATE INDEX belfry_sessions_user ON belfry_sessions (user_id);
CREATE INDEX belfry_sessions_expiry ON belfry_sessions (expires_at);

CREATE TABLE belfry_keys (
    name   TEXT NOT NULL PRIMARY KEY,
    secret BLOB NOT NULL
);

CREATE TABLE belfry_audit (
    id         INTEGER  PRIMARY KEY AUTOINCREMENT,
    who        TEXT     NOT NULL,
    action     TEXT     NOT NULL,
    target     TEXT     NOT NULL,
    detail     TEXT     NOT NULL,
    created_at DATETIME NOT NULL
);
CREATE INDEX belfry_audit_who ON belfry_audit (who, id);
CREATE INDEX belfry_audit_action ON belfry_audit (action, id);
CREATE INDEX belfry_audit_target ON belfry_audit (target, id);
