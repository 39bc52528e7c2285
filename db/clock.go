package db

import (
	"context"
	"time"
)

// clockSlack is the skew that is not worth correcting.
const clockSlack = 50 * time.Millisecond

// Now is the time that all nodes agree on: in UTC, to the microsecond that
// both engines store, and on MySQL by the server's clock.
func (d *DB) Now() time.Time {
	if d.options.Clock != nil {
		return d.options.Clock().UTC().Truncate(time.Microsecond)
	}
	return d.hostTime().Add(time.Duration(d.offset.Load())).UTC().Truncate(time.Microsecond)
}

func (d *DB) hostTime() time.Time {
	if d.options.HostClock != nil {
		return d.options.HostClock()
	}
	return time.Now()
}

// SyncClock measures this host's offset from a MySQL server, so that a skewed
// clock cannot steal a lease. It also leaves a server that has become read-only,
// which an account with enough privileges would not learn from any error.
func (d *DB) SyncClock(ctx context.Context) error {
	if d.Address.Engine != MySQL {
		return nil
	}
	readOnly, err := d.measureOffset(ctx)
	if readOnly {
		d.reconnect()
	}
	return err
}

func (d *DB) measureOffset(ctx context.Context) (readOnly bool, err error) {
	conn, err := d.heartbeat.Conn(ctx)
	if err != nil {
		return false, err
	}
	defer func() { _ = conn.Close() }()
	var server time.Time
	sent := d.hostTime()
	row := conn.QueryRowContext(ctx, "SELECT UTC_TIMESTAMP(6), "+isReadOnly)
	if err := row.Scan(&server, &readOnly); err != nil {
		return false, err
	}
	trip := d.hostTime().Sub(sent)
	offset := server.Sub(sent.Add(trip / 2))
	if (offset - time.Duration(d.offset.Load())).Abs() > trip+clockSlack {
		d.offset.Store(int64(offset))
	}
	return readOnly, nil
}

// UpSince is when a MySQL server last started. SQLite is always up.
func (d *DB) UpSince(ctx context.Context) (time.Time, error) {
	if d.Address.Engine != MySQL {
		return time.Time{}, nil
	}
	var name string
	var seconds int64
	err := d.heartbeat.QueryRowContext(ctx, "SHOW GLOBAL STATUS LIKE 'Uptime'").Scan(&name, &seconds)
	return d.Now().Add(-time.Duration(seconds) * time.Second), err
}
