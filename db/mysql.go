package db

import (
	"context"
	"database/sql"
	"time"
)

const (
	// answerTimeout ends the wait for a server that went silent.
	answerTimeout = 30 * time.Second
	// idleTime is below the session's wait_timeout, by which the server ends the
	// transaction of a frozen node and frees its rows.
	idleTime = 15 * time.Second
)

// sessionSettings are what the queries assume, whatever the server's defaults.
var sessionSettings = []string{
	"SET NAMES utf8mb4, autocommit = 1, wait_timeout = 20, innodb_lock_wait_timeout = 10, sql_mode = 'STRICT_ALL_TABLES', " +
		// These three are the guards of safe-updates mode.
		"sql_safe_updates = 0, sql_big_selects = 1, sql_select_limit = 18446744073709551615" +
		// MariaDB would make a join of a long IN list, which may scan and wait for others' rows.
		" /*M!100318 , in_predicate_conversion_threshold = 0 */",
	// Under REPEATABLE READ a poll that found nothing would block inserts.
	"SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED",
}

func (d *DB) openMySQL(ctx context.Context) (err error) {
	if d.heartbeat, err = d.mysqlPool(1, answerTimeout); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 2*d.Address.server.Timeout)
	defer cancel()
	if d.server, err = meetServer(ctx, d.Address.server.Addr, d.heartbeat); err != nil {
		return err
	}
	d.writerSize = tableShare(d.MaxConnections())
	d.writes = newWriteQueue(d.writerSize - 1)
	if d.writer, err = d.mysqlPool(d.writerSize, answerTimeout); err != nil {
		return err
	}
	d.reader = d.writer
	if d.noTimeout, err = d.mysqlPool(0, 0); err != nil {
		return err
	}
	d.locks = newServerLocks(d.noTimeout.Conn, d.hasWriter, idleTime)
	return d.SyncClock(ctx)
}

func (d *DB) mysqlPool(size int, timeout time.Duration) (*sql.DB, error) {
	server := d.Address.server.Clone()
	server.ParseTime = true
	server.Loc = time.UTC
	server.InterpolateParams = true
	// PipelinedTx sends several statements at once.
	server.MultiStatements = true
	// An UPDATE counts the rows it matched, as on SQLite.
	server.ClientFoundRows = true
	server.ReadTimeout = timeout
	server.WriteTimeout = timeout
	connector, err := newConnector(server, sessionSettings...)
	if err != nil {
		return nil, err
	}
	pool := sql.OpenDB(connector)
	pool.SetMaxOpenConns(size)
	pool.SetMaxIdleConns(size)
	pool.SetConnMaxIdleTime(idleTime)
	return pool, nil
}
