-- +goose Up
CREATE INDEX belfry_notifications_subject ON belfry_notifications (subject, id);
