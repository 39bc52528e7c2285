package db

import (
	"context"
	"database/sql"
	"sync/atomic"
)

// isReadOnly is an SQL expression. Servers give read_only as a number or as a word.
const isReadOnly = "CONCAT(@@global.read_only) NOT IN ('0', 'OFF')"

// closeIdle closes a pool's idle connections, and lets it keep up to maxIdle new ones.
func closeIdle(pool *sql.DB, maxIdle int) {
	pool.SetMaxIdleConns(0)
	pool.SetMaxIdleConns(maxIdle)
}

// reconnect leaves a MySQL server that has become read-only. A failover moves the
// address to the new writer, but open connections stay with the old one.
func (p pools) reconnect() {
	closeIdle(p.writer, p.writerSize)
	closeIdle(p.heartbeat, 1)
}

// onWriter calls try once more, on a new connection, if it met a read-only
// server. That is safe, since such a server has committed nothing of it.
func (p pools) onWriter(try func() error) error {
	err := try()
	p.disk.note(err)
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

// hasWriter reports whether the address leads to a MySQL server that takes writes.
func (d *DB) hasWriter(ctx context.Context) bool {
	readOnly, err := d.measureOffset(ctx)
	if readOnly {
		d.reconnect()
		readOnly, err = d.measureOffset(ctx)
	}
	return err == nil && !readOnly
}

// Ping reports whether the database answers and takes writes.
func (d *DB) Ping(ctx context.Context) error {
	if d.Address.Engine == MySQL {
		// No node has the id 0, but a read-only server refuses the statement all the same.
		// It skips the queue of writes, whose length is no fault of the database.
		return d.onWriter(func() error { return New(d.writer).DeleteNode(ctx, 0) })
	}
	if d.DiskIsFull(ctx) {
		return ErrDiskFull
	}
	// On SQLite a trial write would queue behind all others, so the last heartbeat stands in for it.
	if fault := d.beats.fault.Load(); fault != nil {
		return *fault
	}
	var one int
	return d.reader.QueryRowContext(ctx, "SELECT 1").Scan(&one)
}
