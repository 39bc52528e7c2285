// Package db connects to Belfry's own database and holds its queries. It is
// not API: any release may change it.
package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"sync/atomic"
	"time"
)

// Options adjust Open.
type Options struct {
	// Clock replaces the time, and is not corrected by the server's clock.
	Clock func() time.Time
	// HostClock replaces this host's time, which is still corrected.
	HostClock func() time.Time
	// Bound holds for this database, and for the process's sources while it is open.
	Bound Bound
}

// DB is Belfry's database. Its queries each commit by themselves.
type DB struct {
	*Queries
	// Heartbeat has a connection of its own on MySQL and skips the queue on
	// SQLite, so that a flood of other work cannot make a node look dead.
	Heartbeat *Queries
	// Unsynced is for a write that a power cut may undo, such as a lock's row. On SQLite
	// it does not wait for the disk, and the next ordinary commit makes it durable.
	Unsynced *Queries
	Address  Address

	pools
	beats   *heartbeatPool
	options Options
	offset  atomic.Int64
	// server and locks are nil on SQLite.
	server *server
	locks  *serverLocks
}

// pools are a database's connections by purpose. Several may be one pool.
type pools struct {
	reader, writer, heartbeat *sql.DB
	// noTimeout has no read timeout. It serves migrations and live locks.
	noTimeout *sql.DB
	// writerSize is how many connections the writer may have.
	writerSize int
	writes     *writeQueue
	disk       *disk
}

// Open connects to the database, and creates the file of a SQLite one. It does not migrate.
func Open(ctx context.Context, address string, options Options) (*DB, error) {
	a, err := ParseAddress(address)
	if err != nil {
		return nil, err
	}
	if err := options.Bound.Validate(); err != nil {
		return nil, err
	}
	d := &DB{Address: a, options: options, pools: pools{disk: &disk{}}}
	if a.Engine == MySQL {
		err = d.openMySQL(ctx)
	} else {
		err = d.openSQLite(ctx)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot open the database %s: %w", a, err), d.Close())
	}
	d.Queries = New(d.pools)
	d.beats = &heartbeatPool{DB: d.heartbeat, pools: d.pools}
	d.Heartbeat = New(d.beats)
	d.Unsynced = d.Queries
	if a.Engine == SQLite {
		d.Unsynced = New(unsyncedPools{d.pools})
	}
	d.enforceBound()
	return d, nil
}

// Close closes every connection.
func (d *DB) Close() error {
	defer d.liftBound()
	if d.locks != nil {
		d.locks.close()
	}
	var err error
	for _, pool := range []*sql.DB{d.reader, d.heartbeat, d.noTimeout, d.writer} {
		if pool != nil {
			err = errors.Join(err, pool.Close())
		}
	}
	return err
}

// ExecContext runs a statement on the writer, again if it lost a deadlock.
func (p pools) ExecContext(ctx context.Context, query string, args ...any) (result sql.Result, err error) {
	err = p.write(ctx, func() error {
		result, err = p.writer.ExecContext(ctx, query, args...)
		return err
	})
	return result, err
}

// PrepareContext prepares on the writer.
func (p pools) PrepareContext(ctx context.Context, query string) (*sql.Stmt, error) {
	return p.writer.PrepareContext(ctx, query)
}

// QueryContext reads from a reader.
func (p pools) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	return p.reader.QueryContext(ctx, query, args...)
}

// QueryRowContext reads from a reader.
func (p pools) QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row {
	return p.reader.QueryRowContext(ctx, query, args...)
}

// ListLimit turns a caller's limit into one for a query. The default is 100.
func ListLimit(limit int) int {
	if limit <= 0 {
		return 100
	}
	return min(limit, math.MaxInt32)
}
