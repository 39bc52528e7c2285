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
	// classify says what running a statement involves, from its words.
	classify(w words) traits
	// column says how to read the values of a result's column.
	column(*sql.ColumnType) column

	// exists returns an error if it is clear without connecting that there is no database.
	exists() error
	// ping checks that conn leads to a database.
	ping(ctx context.Context, conn *sql.Conn) error
	// cancellable calls use, and stops the statement that conn is running when ctx ends.
	cancellable(ctx context.Context, conn *sql.Conn, use func() error) error
	// exec runs one statement and returns the number of rows that it affected.
	exec(ctx context.Context, on executor, s boundStatement) (int64, error)
	// committedBefore reports whether a statement that commits by itself had done so when it failed with err.
	committedBefore(err error) bool
	// commitOpen commits the transaction that the statements themselves have left open, if there is one.
	commitOpen(ctx context.Context, conn *sql.Conn) error
	// rollbackWasPartial reports that the last rollback could not undo every change.
	rollbackWasPartial(ctx context.Context, conn *sql.Conn) bool
	// query runs a selection. For each column in stored, by its index, the rows
	// have one more at their end, with the value that the database stores.
	query(ctx context.Context, conn *sql.Conn, s boundStatement) (rows *sql.Rows, stored []int, err error)
	// exact returns what to bind for a column's value, and false if its JSON would do as well.
	exact(c *column) (any, bool)
	// advice returns a sentence for each setting that the database's owner should look at.
	advice(ctx context.Context, conn *sql.Conn) ([]string, error)
	// discard disposes of the rest of a result. It may call cancel to stop the statement.
	discard(rows *sql.Rows, cancel func())
}

// An executor is a connection, or a transaction on one.
type executor interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}
