// Package source reads items from an application's database and runs SQL on
// it, with :name placeholders that are always bound.
package source

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/belfry-cron/belfry/db"
)

// Source is an application's database. It is safe for concurrent use.
type Source struct {
	name    string
	address db.Address
	pool    *sql.DB
}

// maxIdle lets items that run side by side keep their connections.
const maxIdle = 16

// Open returns the source at a mysql:// or sqlite: address. It connects on
// first use, so a database that is down does not make it fail.
func Open(name, address string) (*Source, error) {
	parsed, err := db.ParseAddress(address)
	if err != nil {
		return nil, fmt.Errorf("source %s: %w", name, err)
	}
	pool, err := parsed.Pool()
	if err != nil {
		return nil, fmt.Errorf("source %s: %w", name, err)
	}
	pool.SetMaxIdleConns(maxIdle)
	return &Source{name: name, address: parsed, pool: pool}, nil
}

// Name returns the name that was given to [Open].
func (s *Source) Name() string { return s.name }

// IsMySQL reports whether the source is MySQL or MariaDB rather than SQLite.
func (s *Source) IsMySQL() bool { return s.address.Engine == db.MySQL }

// Conn returns a connection for the caller alone, who must close it. A missing
// SQLite file is an error, and is not created.
func (s *Source) Conn(ctx context.Context) (*sql.Conn, error) {
	if !s.IsMySQL() {
		// SQLite's own error names neither the file nor the cause.
		if _, err := os.Stat(s.address.Path); errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("source %s: the file %s does not exist", s.name, s.address.Path)
		}
	}
	conn, err := s.pool.Conn(ctx)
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
	if s.IsMySQL() {
		err = conn.PingContext(ctx)
	} else {
		_, err = conn.ExecContext(ctx, "PRAGMA schema_version") // reads the file's header
	}
	if err != nil {
		return s.unreachable(err)
	}
	return nil
}

func (s *Source) unreachable(err error) error {
	return fmt.Errorf("source %s (%s): %w", s.name, s.address, err)
}

// Close closes the idle connections at once, and the others as they come free.
func (s *Source) Close() error { return s.pool.Close() }
