// Package source reads items from an application's database and runs SQL on
// it, with :name placeholders that are always bound. What differs between
// MySQL and SQLite is listed in dialect.go.
package source

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/belfry-cron/belfry/db"
)

// Source is an application's database. It is safe for concurrent use.
//
// On MySQL its connections count toward MaxConnections of the process's runner,
// and a call waits until one is free.
type Source struct {
	name    string
	address db.Address
	dialect dialect
	holder
}

// holder gives the embedded field a name that is not exported.
type holder = db.AppPoolHolder

// Open returns the source at a mysql:// or sqlite: address. It connects on
// first use, so a database that is down does not make it fail.
func Open(name, address string) (*Source, error) {
	parsed, err := db.ParseAddress(address)
	if err != nil {
		return nil, fmt.Errorf("source %s: %w", name, err)
	}
	pool, err := parsed.AppPool()
	if err != nil {
		return nil, fmt.Errorf("source %s: %w", name, err)
	}
	return &Source{name: name, address: parsed, dialect: dialectOf(parsed, pool), holder: pool.Holder()}, nil
}

func dialectOf(address db.Address, pool *db.AppPool) dialect {
	if address.Engine == db.MySQL {
		return mysqlDialect{pool: pool}
	}
	return sqliteDialect{address: address}
}

func (s *Source) pool() *db.AppPool { return db.AppPoolOf(s) }

// Name returns the name that was given to [Open].
func (s *Source) Name() string { return s.name }

// IsMySQL reports whether the source is MySQL or MariaDB rather than SQLite.
func (s *Source) IsMySQL() bool { return s.address.Engine == db.MySQL }

// Conn returns a new connection for the caller alone, who must close it. A
// missing SQLite file is an error, and is not created.
//
// Call nothing else on a source while holding it: that may wait for this very connection.
func (s *Source) Conn(ctx context.Context) (*sql.Conn, error) {
	if err := s.dialect.exists(); err != nil {
		return nil, fmt.Errorf("source %s: %w", s.name, err)
	}
	conn, err := s.pool().Conn(ctx)
	if err != nil {
		return nil, s.unreachable(err)
	}
	return conn, nil
}

// Ping checks that the source can be reached and is a database.
func (s *Source) Ping(ctx context.Context) error {
	conn, err := s.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	if err := s.dialect.ping(ctx, conn); err != nil {
		return s.unreachable(err)
	}
	return nil
}

// session calls use with a connection whose statement stops on the server when ctx ends.
func (s *Source) session(ctx context.Context, usesSession bool, use func(*sql.Conn) error) error {
	if err := s.dialect.exists(); err != nil {
		return fmt.Errorf("source %s: %w", s.name, err)
	}
	conn, giveBack, err := s.pool().Borrow(ctx, usesSession)
	if err != nil {
		return s.unreachable(err)
	}
	defer giveBack()
	return s.dialect.cancellable(ctx, conn, func() error { return use(conn) })
}

func (s *Source) unreachable(err error) error {
	return fmt.Errorf("source %s (%s): %w", s.name, s.address, err)
}

// Close closes the idle connections at once, and the others as they come free.
func (s *Source) Close() error { return s.pool().Close() }
