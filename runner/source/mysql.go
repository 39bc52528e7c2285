package source

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"github.com/belfry-cron/belfry/db"
)

const (
	killTimeout     = 5 * time.Second
	errNoSuchThread = 1094

	// drainTime is how long the unwanted rest of a result may take to arrive. Up to
	// then, reading it is cheaper than a KILL and a new connection.
	drainTime = 50 * time.Millisecond

	// The size of MySQL's largest DECIMAL.
	maxDigits = 65
	maxScale  = 30
)

// mysqlDialect is MySQL and MariaDB.
type mysqlDialect struct{ address db.Address }

func (mysqlDialect) syntax() syntax {
	return syntax{backslashEscapes: true, hashComments: true, dashesNeedSpace: true}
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
	}
}

func (mysqlDialect) exists() error { return nil }

func (mysqlDialect) ping(ctx context.Context, conn *sql.Conn) error { return conn.PingContext(ctx) }

// cancellable sends KILL QUERY. The driver would only hang up, and the server
// would go on working and holding row locks.
func (m mysqlDialect) cancellable(ctx context.Context, conn *sql.Conn, use func() error) error {
	var id uint64
	if err := conn.QueryRowContext(ctx, "SELECT CONNECTION_ID()").Scan(&id); err != nil {
		return err
	}
	killed := make(chan error, 1)
	stop := context.AfterFunc(ctx, func() { killed <- m.kill(context.WithoutCancel(ctx), id) })
	defer stop()
	err := use()
	if stop() {
		return err
	}
	killErr := <-killed
	// A late KILL must not meet the connection's next user.
	hangUp(conn)
	if err != nil {
		return errors.Join(err, killErr)
	}
	return nil
}

// hangUp closes conn instead of returning it to its pool.
func hangUp(conn *sql.Conn) {
	_ = conn.Raw(func(any) error { return driver.ErrBadConn })
}

// kill has a pool of its own: a reload may have closed the source's while the
// statement ran.
func (m mysqlDialect) kill(ctx context.Context, id uint64) error {
	ctx, cancel := context.WithTimeout(ctx, killTimeout)
	defer cancel()
	pool, err := m.address.Pool()
	if err != nil {
		return err
	}
	defer func() { _ = pool.Close() }()
	_, err = pool.ExecContext(ctx, fmt.Sprintf("KILL QUERY %d", id))
	if answer, ok := errors.AsType[*mysql.MySQLError](err); err == nil || ok && answer.Number == errNoSuchThread {
		return nil
	}
	return fmt.Errorf("the statement may still be running on connection %d: %w", id, err)
}

func (mysqlDialect) exec(ctx context.Context, tx *sql.Tx, s boundStatement) (int64, error) {
	result, err := tx.ExecContext(ctx, s.text, s.args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

// discard reads the rows, as Close would, but gives up after drainTime.
func (mysqlDialect) discard(rows *sql.Rows, cancel func()) {
	timer := time.AfterFunc(drainTime, cancel)
	defer timer.Stop()
	for rows.Next() { // the rows are not wanted
	}
}
