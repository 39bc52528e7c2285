package db

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-sql-driver/mysql"
)

// connector sets up the session of each new MySQL connection.
type connector struct {
	driver.Connector
	// variables are the options of the address that are meant for the server.
	// The driver would set them in one statement, whose error names none of them.
	variables map[string]string
	// statements run after the variables are set.
	statements []string
}

func newConnector(server *mysql.Config, statements ...string) (driver.Connector, error) {
	bare := server.Clone()
	bare.Params = nil
	inner, err := mysql.NewConnector(bare)
	if err != nil {
		return nil, err
	}
	return connector{Connector: inner, variables: server.Params, statements: statements}, nil
}

func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	if err := c.setUp(ctx, conn.(driver.ExecerContext)); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

func (c connector) setUp(ctx context.Context, conn driver.ExecerContext) error {
	for _, name := range slices.Sorted(maps.Keys(c.variables)) {
		_, err := conn.ExecContext(ctx, "SET "+name+" = "+c.variables[name], nil)
		if isMySQL(err, mysqlSyntax) {
			return fmt.Errorf("the server cannot read the value of the option %q; write text in quotes, and a + as %%2B", name)
		}
		if err != nil {
			return fmt.Errorf("the option %q of the address: %w", name, err)
		}
	}
	for _, statement := range c.statements {
		if _, err := conn.ExecContext(ctx, statement, nil); err != nil {
			return err
		}
	}
	return nil
}
