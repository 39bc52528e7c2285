package lock

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/runner/source"
)

// AppLock is a GET_LOCK name that an application also takes, on its own MySQL server.
type AppLock struct {
	Source *source.Source
	Name   string
}

// UsedBy returns the id of the server's connection that holds the lock, or 0 if it is free.
func (a AppLock) UsedBy(ctx context.Context) (connection int64, err error) {
	var id sql.NullInt64
	err = db.AppPoolOf(a.Source).Errand(ctx, func(conn *sql.Conn) error {
		return conn.QueryRowContext(ctx, "SELECT IS_USED_LOCK(?)", a.Name).Scan(&id)
	})
	if err != nil {
		return 0, fmt.Errorf("test %s on source %s: %w", a.Name, a.Source.Name(), err)
	}
	return id.Int64, nil
}
