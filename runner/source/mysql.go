package source

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-sql-driver/mysql"

	"github.com/belfry-cron/belfry/db"
)

const (
	killTimeout = 5 * time.Second

	errSyntax           = 1064
	errNoSuchThread     = 1094
	warnPartialRollback = 1196

	// drainTime is how long the unwanted rest of a result may take to arrive. Up to
	// then, reading it is cheaper than a KILL and a new connection.
	drainTime = 50 * time.Millisecond

	// The size of MySQL's largest DECIMAL.
	maxDigits = 65
	maxScale  = 30
)

// mysqlDialect is MySQL and MariaDB.
type mysqlDialect struct{ pool *db.AppPool }

func (mysqlDialect) syntax() syntax {
	return syntax{backslashEscapes: true, hashComments: true, dashesNeedSpace: true, codeComments: true}
}

func (mysqlDialect) bind(_ int, value any) (string, any) {
	number, ok := value.(json.Number)
	if !ok {
		return "?", value
	}
	if n, err := number.Int64(); err == nil {
		return "?", n
	}
	digits := number.String()
	whole, fraction, _ := strings.Cut(digits, ".")
	if !strings.ContainsAny(digits, "eE") && len(whole)+len(fraction) <= maxDigits && len(fraction) <= maxScale {
		// MySQL would compare and add a bare string as a double.
		return fmt.Sprintf(" CAST(? AS DECIMAL(%d,%d))", maxDigits, len(fraction)), digits
	}
	return "?", exactNumber(number)
}

func (mysqlDialect) column(t *sql.ColumnType) column {
	kind := t.DatabaseTypeName()
	return column{
		numeric: kind == "DECIMAL" || strings.HasSuffix(kind, "INT"),
		date:    kind == "DATE",
		bits:    kind == "BIT",
		binary:  kind == "BINARY",
	}
}

func (mysqlDialect) exact(c *column) (any, bool) {
	switch v := c.value.(type) {
	case []byte:
		return v, !c.bits && !utf8.Valid(v)
	case float32:
		return float64(v), true
	case time.Time: // with parseTime=true in the address
		if v.IsZero() {
			return "0000-00-00", true
		}
		if c.date {
			return v.Format(time.DateOnly), true
		}
		return v.Format(time.DateTime + ".999999"), true
	}
	return nil, false
}

func (mysqlDialect) advice(context.Context, *sql.Conn) ([]string, error) { return nil, nil }

func (mysqlDialect) exists() error { return nil }

func (mysqlDialect) ping(ctx context.Context, conn *sql.Conn) error { return conn.PingContext(ctx) }

// cancellable sends KILL. The driver would only hang up, and the server
// would go on working and holding row locks.
func (m mysqlDialect) cancellable(ctx context.Context, conn *sql.Conn, use func() error) error {
	var id uint64
	if err := conn.QueryRowContext(ctx, "SELECT CONNECTION_ID()").Scan(&id); err != nil {
		return err
	}
	killed := make(chan error, 1)
	stop := context.AfterFunc(ctx, func() { killed <- m.kill(ctx, "QUERY", id) })
	defer stop()
	err := use()
	var killErr error
	// The driver can see the end of ctx first, and stop then keeps the KILL QUERY from being sent.
	if !stop() {
		killErr = <-killed
	} else if err == nil || ctx.Err() == nil {
		return err
	}
	// A late KILL must not meet the connection's next user.
	db.HangUp(conn)
	if killErr == nil {
		// The server forgets a KILL QUERY that overtakes its statement. This one
		// waits until now, since it would take the answer from a COMMIT.
		killErr = m.kill(ctx, "CONNECTION", id)
	}
	if err != nil {
		return errors.Join(err, killErr)
	}
	return nil
}

// kill also works after ctx has ended.
func (m mysqlDialect) kill(ctx context.Context, what string, id uint64) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), killTimeout)
	defer cancel()
	err := m.pool.Errand(ctx, func(conn *sql.Conn) error {
		_, err := conn.ExecContext(ctx, fmt.Sprintf("KILL %s %d", what, id))
		return err
	})
	if answer, ok := errors.AsType[*mysql.MySQLError](err); err == nil || ok && answer.Number == errNoSuchThread {
		return nil
	}
	return fmt.Errorf("the statement may still be running on connection %d: %w", id, err)
}

func (mysqlDialect) exec(ctx context.Context, on executor, s boundStatement) (int64, error) {
	if s.reportsInRows {
		return 0, maintainTables(ctx, on, s)
	}
	if s.verb == "CHECKSUM" {
		return 0, checksumTables(ctx, on, s)
	}
	result, err := on.ExecContext(ctx, s.text, s.args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// maintainTables runs OPTIMIZE TABLE or its like, and makes an error of the rows that report one.
func maintainTables(ctx context.Context, on executor, s boundStatement) error {
	rows, err := on.QueryContext(ctx, s.text, s.args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	var faults []string
	for rows.Next() {
		var table, operation, kind, message sql.NullString
		if err := rows.Scan(&table, &operation, &kind, &message); err != nil {
			return err
		}
		if strings.EqualFold(kind.String, "error") {
			faults = append(faults, fmt.Sprintf("%s %s: %s", operation.String, table.String, message.String))
		}
	}
	if len(faults) > 0 {
		return errors.New(strings.Join(faults, "; "))
	}
	return rows.Err()
}

// checksumTables asks for the statement's errors. Its rows have only a NULL for one, as they do for a table with no live checksum.
func checksumTables(ctx context.Context, on executor, s boundStatement) error {
	if _, err := on.ExecContext(ctx, s.text, s.args...); err != nil {
		return err
	}
	var level, message string
	var code int
	err := on.QueryRowContext(ctx, "SHOW ERRORS").Scan(&level, &code, &message)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	return cmp.Or(err, errors.New(message))
}

// committedBefore holds for all that the server could parse, since it commits first.
func (mysqlDialect) committedBefore(err error) bool {
	answer, ok := errors.AsType[*mysql.MySQLError](err)
	return !ok || answer.Number != errSyntax
}

func (mysqlDialect) commitOpen(ctx context.Context, conn *sql.Conn) error {
	_, err := conn.ExecContext(ctx, "COMMIT")
	return err
}

func (mysqlDialect) rollbackWasPartial(ctx context.Context, conn *sql.Conn) bool {
	var level, message string
	var code int
	err := conn.QueryRowContext(ctx, "SHOW WARNINGS").Scan(&level, &code, &message)
	return err == nil && code == warnPartialRollback
}

func (mysqlDialect) query(ctx context.Context, conn *sql.Conn, s boundStatement) (*sql.Rows, []int, error) {
	rows, err := conn.QueryContext(ctx, s.text, s.args...)
	return rows, nil, err
}

// discard reads the rows, as Close would, but gives up after drainTime.
func (mysqlDialect) discard(rows *sql.Rows, cancel func()) {
	timer := time.AfterFunc(drainTime, cancel)
	defer timer.Stop()
	for rows.Next() { // the rows are not wanted
	}
}
