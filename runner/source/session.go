package source

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"time"

	"github.com/go-sql-driver/mysql"
)

const (
	killTimeout     = 5 * time.Second
	errNoSuchThread = 1094
)

// session calls use with a connection whose statement stops on the server when
// ctx ends. Left to itself the driver would only hang up, and MySQL would go
// on working and holding row locks. SQLite's driver interrupts by itself.
func (s *Source) session(ctx context.Context, use func(*sql.Conn) error) (err error) {
	conn, err := s.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	if !s.IsMySQL() {
		return use(conn)
	}

	var id uint64
	if err := conn.QueryRowContext(ctx, "SELECT CONNECTION_ID()").Scan(&id); err != nil {
		return err
	}
	killed := make(chan error, 1)
	stop := context.AfterFunc(ctx, func() { killed <- s.kill(context.WithoutCancel(ctx), id) })
	defer func() {
		if stop() {
			return
		}
		if killErr := <-killed; err != nil {
			err = errors.Join(err, killErr)
		}
		// A late KILL must not meet the connection's next user.
		_ = conn.Raw(func(any) error { return driver.ErrBadConn })
	}()
	return use(conn)
}

// kill has a pool of its own: a reload may have closed the source's while the
// statement ran.
func (s *Source) kill(ctx context.Context, id uint64) error {
	ctx, cancel := context.WithTimeout(ctx, killTimeout)
	defer cancel()
	pool, err := s.address.Pool()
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
