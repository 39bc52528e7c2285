package db

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"strings"

	"modernc.org/sqlite"
)

// keptStatements is enough for a run and a round of jobs, and keeps an idle node small.
const keptStatements = 32

// isWorthKeeping holds for the queries of queries/, but for one with a long list. Other texts hold values, and rarely come twice.
func isWorthKeeping(query string) bool {
	const maxLength = 2000
	return strings.HasPrefix(query, "-- name: ") && len(query) <= maxLength
}

// openKeeping opens Belfry's own file, with connections that keep their statements.
func (a Address) openKeeping(options string) (*sql.DB, error) {
	connector, err := sqlite.NewConnector(a.fileURL(options))
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(keepingConnector{connector}), nil
}

// sqliteConn is all that database/sql uses of the driver's connections.
type sqliteConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.Pinger
	driver.SessionResetter
	driver.Validator
}

type sqliteStatement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

// keepingConnector makes connections that keep their statements. SQLite takes longer to parse a short one than to run it.
type keepingConnector struct{ driver.Connector }

func (c keepingConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return &keepingConn{sqliteConn: conn.(sqliteConn), kept: map[string]sqliteStatement{}}, nil
}

type keepingConn struct {
	sqliteConn
	// kept has only statements that are not in use, so a query can run again while its rows are open.
	kept map[string]sqliteStatement
}

func (c *keepingConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	if !isWorthKeeping(query) {
		return c.sqliteConn.ExecContext(ctx, query, args)
	}
	statement, err := c.take(ctx, query)
	if err != nil {
		return nil, err
	}
	defer c.keep(query, statement)
	return statement.ExecContext(ctx, args)
}

func (c *keepingConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	if !isWorthKeeping(query) {
		return c.sqliteConn.QueryContext(ctx, query, args)
	}
	statement, err := c.take(ctx, query)
	if err != nil {
		return nil, err
	}
	rows, err := statement.QueryContext(ctx, args)
	if err != nil {
		c.keep(query, statement)
		return nil, err
	}
	return keepingRows{Rows: rows, keep: func() { c.keep(query, statement) }}, nil
}

func (c *keepingConn) take(ctx context.Context, query string) (sqliteStatement, error) {
	if statement := c.kept[query]; statement != nil {
		delete(c.kept, query)
		return statement, nil
	}
	statement, err := c.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	return statement.(sqliteStatement), nil
}

func (c *keepingConn) keep(query string, statement sqliteStatement) {
	if c.kept[query] != nil || len(c.kept) == keptStatements {
		// Closing only repeats the error of a statement's last use.
		_ = c.closeKept()
	}
	c.kept[query] = statement
}

func (c *keepingConn) closeKept() (err error) {
	for _, statement := range c.kept {
		err = errors.Join(err, statement.Close())
	}
	clear(c.kept)
	return err
}

func (c *keepingConn) Close() error { return errors.Join(c.closeKept(), c.sqliteConn.Close()) }

type keepingRows struct {
	driver.Rows
	keep func()
}

func (r keepingRows) Close() error {
	defer r.keep()
	return r.Rows.Close()
}
