package db

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"math"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-sql-driver/mysql"
)

// lockTimeout is how long the server gets to answer on the locks' connection.
const lockTimeout = 20 * time.Second

var errSessionClosed = fmt.Errorf("the connection of the locks was closed: %w", driver.ErrBadConn)

// lockSession is one connection and the locks on it. They all end with it, and
// each holder then takes its own again.
type lockSession struct {
	locks  *serverLocks
	closed atomic.Bool

	// turn is full while somebody uses the connection or the fields below.
	turn chan struct{}
	conn *sql.Conn
	held map[*serverLock]bool
	// waitTimeout is the session's wait_timeout, once it is set.
	waitTimeout time.Duration
	unused      *time.Timer
}

func newLockSession(locks *serverLocks, conn *sql.Conn) *lockSession {
	s := &lockSession{locks: locks, conn: conn, turn: make(chan struct{}, 1), held: map[*serverLock]bool{}}
	s.unused = time.AfterFunc(locks.linger, func() {
		s.turn <- struct{}{}
		defer s.endTurn()
		if len(s.held) == 0 {
			s.close()
		}
	})
	return s
}

func (s *lockSession) endTurn() { <-s.turn }

func (s *lockSession) close() {
	s.closed.Store(true)
	HangUp(s.conn)
}

// take refuses a name that this connection has too. GET_LOCK would grant it, and
// only the server knows which names are the same to it.
func (s *lockSession) take(ctx context.Context, name string, idle time.Duration) (*serverLock, error) {
	select {
	case s.turn <- struct{}{}:
		defer s.endTurn()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	lock := &serverLock{session: s, name: name, idle: idle}
	s.held[lock] = true
	got, err := s.ask(ctx, "IF(IS_USED_LOCK(?) IS NULL, GET_LOCK(?, 0), 0)", name, name)
	if err == nil && got.Bool {
		return lock, nil
	}
	if err == nil && got.Valid {
		s.forget(lock)
		return nil, ErrLockHeld
	}
	if err == nil {
		err = fmt.Errorf("GET_LOCK was interrupted: %w", driver.ErrBadConn)
	}
	s.forget(lock)
	if IsUnavailable(err) && !s.mayHold(name) {
		// The statement may have got the lock before it was stopped.
		s.release(ctx, lock)
	}
	return nil, err
}

// mayHold reports whether a holder has this name, as MySQL compares names.
func (s *lockSession) mayHold(name string) bool {
	for lock := range s.held {
		if strings.EqualFold(lock.name, name) {
			return true
		}
	}
	return false
}

func (s *lockSession) release(ctx context.Context, lock *serverLock) {
	err := s.run(ctx, func(ctx context.Context) error {
		_, err := s.conn.ExecContext(ctx, "DO RELEASE_LOCK(?)", lock.name)
		return err
	})
	if err != nil {
		// Nothing else would ever free it.
		s.close()
	}
}

func (s *lockSession) forget(lock *serverLock) {
	delete(s.held, lock)
	if len(s.held) == 0 && !s.closed.Load() {
		// Before the server would hang up, and log that.
		s.unused.Reset(min(s.locks.linger, lock.idle/2))
	}
}

// ask returns the value of an expression. It leaves a server that a failover has left behind.
func (s *lockSession) ask(ctx context.Context, expression string, args ...any) (value sql.NullBool, err error) {
	var readOnly bool
	err = s.run(ctx, func(ctx context.Context) error {
		if err := s.setWaitTimeout(ctx); err != nil {
			return err
		}
		return s.conn.QueryRowContext(ctx, "SELECT "+isReadOnly+", "+expression, args...).Scan(&readOnly, &value)
	})
	if err == nil && readOnly && s.locks.hasWriter(ctx) {
		s.close()
		return value, fmt.Errorf("the server of the locks has become read-only: %w", driver.ErrBadConn)
	}
	return value, err
}

// setWaitTimeout has the server free the locks of a frozen process, but none before its time.
func (s *lockSession) setWaitTimeout(ctx context.Context) error {
	var longest time.Duration
	for lock := range s.held {
		longest = max(longest, lock.idle)
	}
	if longest == s.waitTimeout {
		return nil
	}
	statement := fmt.Sprintf("SET SESSION wait_timeout = %.0f", math.Ceil(longest.Seconds()))
	if _, err := s.conn.ExecContext(ctx, statement); err != nil {
		return err
	}
	s.waitTimeout = longest
	return nil
}

// run keeps the end of ctx from the statements, where it would close the connection and free the locks of others.
func (s *lockSession) run(ctx context.Context, statements func(context.Context) error) error {
	if s.closed.Load() {
		return errSessionClosed
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lockTimeout)
	defer cancel()
	err := statements(ctx)
	if _, answered := errors.AsType[*mysql.MySQLError](err); err != nil && (!answered || s.conn.PingContext(ctx) != nil) {
		s.close()
	}
	return err
}

type serverLock struct {
	session *lockSession
	name    string
	idle    time.Duration
}

// Held waits for its turn whatever becomes of ctx, since a holder answers false by letting go.
func (l *serverLock) Held(ctx context.Context) bool {
	s := l.session
	s.turn <- struct{}{}
	defer s.endTurn()
	ours, err := s.ask(ctx, "IS_USED_LOCK(?) = CONNECTION_ID()", l.name)
	return err == nil && ours.Bool
}

func (l *serverLock) Release(ctx context.Context) {
	s := l.session
	s.turn <- struct{}{}
	defer s.endTurn()
	if s.held[l] {
		s.release(ctx, l)
		s.forget(l)
	}
}
