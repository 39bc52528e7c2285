package db

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"
	"io/fs"
	"net"
	"slices"
	"strings"
	"syscall"

	"github.com/go-sql-driver/mysql"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// MySQL's and MariaDB's error numbers, by what a caller does about them.
var (
	mysqlDuplicate = []uint16{1062}
	// Record changed, lock wait timeout, deadlock.
	mysqlConflict = []uint16{1020, 1205, 1213}
	// Disk or table full, too many connections, not ready, shutting down,
	// killed, statement timeout, idle timeout.
	mysqlUnavailable = []uint16{1021, 1114, 1040, 1203, 1226, 1047, 1053, 1317, 1927, 1969, 3024, 4031}
	// Disk full, table full.
	mysqlFull = []uint16{1021, 1114}
	// The server, the transaction or InnoDB is read-only.
	mysqlReadOnly = []uint16{1290, 1792, 1836, 1874}
	mysqlSyntax   = []uint16{1064}
	// No such column, syntax, denied, no such table, unsupported, no such function.
	mysqlMissing = []uint16{1054, 1064, 1142, 1370, 1146, 1932, 1235, 1305}
)

// IsDuplicate reports that a unique key refused a row.
func IsDuplicate(err error) bool {
	code := sqliteCode(err)
	return isMySQL(err, mysqlDuplicate) ||
		code == sqlite3.SQLITE_CONSTRAINT_UNIQUE || code == sqlite3.SQLITE_CONSTRAINT_PRIMARYKEY
}

// IsUnavailable reports that the database is down or overloaded, so the same
// call may work later.
func IsUnavailable(err error) bool {
	if err == nil {
		return false
	}
	switch sqliteCode(err) & 0xff {
	case sqlite3.SQLITE_IOERR, sqlite3.SQLITE_FULL, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_INTERRUPT:
		return true
	}
	_, network := errors.AsType[*net.OpError](err)
	return network || isConflict(err) || IsReadOnly(err) || isMySQL(err, mysqlUnavailable) ||
		isAny(err, ErrDiskFull, driver.ErrBadConn, mysql.ErrInvalidConn, sql.ErrConnDone, sql.ErrTxDone,
			context.DeadlineExceeded, io.EOF, io.ErrUnexpectedEOF)
}

// IsReadOnly reports that a MySQL server refused a write because it is read-only,
// as the old writer is after a failover.
func IsReadOnly(err error) bool { return isMySQL(err, mysqlReadOnly) }

// IsMissing reports that a table, a function or file locking does not exist or
// is denied, so trying again will not help.
func IsMissing(err error) bool {
	return isMySQL(err, mysqlMissing) ||
		sqliteCode(err) == sqlite3.SQLITE_ERROR && strings.Contains(err.Error(), "no such ") ||
		isAny(err, fs.ErrPermission, errors.ErrUnsupported, syscall.ENOLCK, syscall.ENOTDIR, syscall.EROFS)
}

func isConflict(err error) bool {
	return isMySQL(err, mysqlConflict) || sqliteCode(err)&0xff == sqlite3.SQLITE_BUSY
}

func isMySQL(err error, numbers []uint16) bool {
	e, ok := errors.AsType[*mysql.MySQLError](err)
	return ok && slices.Contains(numbers, e.Number)
}

func sqliteCode(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code()
	}
	return sqlite3.SQLITE_OK
}

func isAny(err error, targets ...error) bool {
	return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
}
