package db

import (
	"context"
	"database/sql"
	"sync/atomic"
)

// CloseIdle closes a pool's idle connections, and lets it keep up to maxIdle new ones.
func CloseIdle(pool *sql.DB, maxIdle int) {
	pool.SetMaxIdleConns(0)
	pool.SetMaxIdleConns(maxIdle)
}

// reconnect leaves a MySQL server that has become read-only. A failover moves the
// address to the new writer, but open connections stay with the old one.
func (p pools) reconnect() {
	CloseIdle(p.writer, maxConnections)
	CloseIdle(p.heartbeat, 1)
}

// onWriter calls try once more, on a new connection, if it met a read-only
// server. That is safe, since such a server has committed nothing of it.
func (p pools) onWriter(try func() error) error {
	err := try()
	if !IsReadOnly(err) {
		return err
	}
	p.reconnect()
	return try()
}

// heartbeatPool runs the queries of DB.Heartbeat.
type heartbeatPool struct {
	*sql.DB
	pools pools
	// fault is why the last write found the database unavailable, if it did.
	fault atomic.Pointer[error]
}

func (h *heartbeatPool) ExecContext(ctx context.Context, query string, args ...any) (result sql.Result, err error) {
	err = h.pools.onWriter(func() error {
		result, err = h.DB.ExecContext(ctx, query, args...)
		return err
	})
	if IsUnavailable(err) {
		h.fault.Store(&err)
	} else {
		h.fault.Store(nil)
	}
	return result, err
}

// Ping reports whether the database answers and takes writes.
func (d *DB) Ping(ctx context.Context) error {
	if d.Address.Engine == MySQL {
		// No node has the id 0, but a read-only server refuses the statement all the same.
		return d.DeleteNode(ctx, 0)
	}
	// On SQLite a trial write would queue behind all others, so the last heartbeat stands in for it.
	if fault := d.beats.fault.Load(); fault != nil {
		return *fault
	}
	var one int
	return d.reader.QueryRowContext(ctx, "SELECT 1").Scan(&one)
}
