package db

import (
	"context"
	"database/sql"
)

// unsyncedPools runs the queries of DB.Unsynced on SQLite.
type unsyncedPools struct{ pools }

func (p unsyncedPools) ExecContext(ctx context.Context, query string, args ...any) (result sql.Result, err error) {
	err = p.write(ctx, func() error {
		conn, err := p.writer.Conn(ctx)
		if err != nil {
			return err
		}
		defer closeSyncing(conn)
		// In WAL mode this level cannot damage the file.
		if _, err := conn.ExecContext(ctx, "PRAGMA synchronous = NORMAL"); err != nil {
			return err
		}
		result, err = conn.ExecContext(ctx, query, args...)
		return err
	})
	return result, err
}

// closeSyncing gives a connection back to the pool only if it syncs its commits again.
func closeSyncing(conn *sql.Conn) {
	if _, err := conn.ExecContext(context.Background(), "PRAGMA synchronous = FULL"); err != nil {
		HangUp(conn)
	}
	_ = conn.Close()
}
