package lock

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/belfry-cron/belfry/runner/source"
)

// AppLock is a GET_LOCK name that an application also takes, on its own MySQL server.
type AppLock struct {
	Source *source.Source
	Name   string
}

// UsedBy returns the id of the server's connection that holds the lock, or 0 if it is free.
func (a AppLock) UsedBy(ctx context.Context) (connection int64, err error) {
	conn, err := a.Source.Conn(ctx)
	if err != nil {
		return 0, err
	}
	defer func() { _ = conn.Close() }()
	var id sql.NullInt64
	if err := conn.QueryRowContext(ctx, "SELECT IS_USED_LOCK(?)", a.Name).Scan(&id); err != nil {
		return 0, fmt.Errorf("test %s on source %s: %w", a.Name, a.Source.Name(), err)
	}
	return id.Int64, nil
}
