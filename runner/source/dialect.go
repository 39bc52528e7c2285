package source

import (
	"context"
	"database/sql"
)

// A dialect is all that differs between a source on MySQL and one on SQLite.
// The rest of the package asks it, and never tests for an engine.
type dialect interface {
	syntax() syntax
	// bind returns the text that replaces a query's nth placeholder, counted
	// from 1, and the argument that goes with it.
	bind(n int, value any) (marker string, arg any)
	// column says how to read the values of a result's column.
	column(*sql.ColumnType) column

	// exists returns an error if it is clear without connecting that there is no database.
	exists() error
	// ping checks that conn leads to a database.
	ping(ctx context.Context, conn *sql.Conn) error
	// cancellable calls use, and stops the statement that conn is running when ctx ends.
	cancellable(ctx context.Context, conn *sql.Conn, use func() error) error
	// exec runs one statement and returns the number of rows that it affected.
	exec(ctx context.Context, tx *sql.Tx, s boundStatement) (int64, error)
	// discard disposes of the rest of a result. It may call cancel to stop the statement.
	discard(rows *sql.Rows, cancel func())
}
