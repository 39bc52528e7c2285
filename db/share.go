package db

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"maps"
	"sync"
	"time"

	"github.com/belfry-cron/belfry/internal/turns"
)

// share is a number of connections that several pools have between them. Each
// use of a connection takes a turn, so whoever has a turn and finds all
// connections open can close one that is idle.
type share struct {
	turns turns.Queue

	mu         sync.Mutex
	size, open int
	// idleLimits has the pools that keep idle connections, and how many each may keep.
	idleLimits map[*sql.DB]int
}

func (s *share) resize(size int) {
	s.mu.Lock()
	s.size = size
	s.mu.Unlock()
	s.turns.Resize(size)
}

func (s *share) addPool(pool *sql.DB, idleLimit int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.idleLimits == nil {
		s.idleLimits = map[*sql.DB]int{}
	}
	s.idleLimits[pool] = idleLimit
}

func (s *share) removePool(pool *sql.DB) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.idleLimits, pool)
}

func (s *share) hasPools() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.idleLimits) > 0
}

// countOpen makes room for one more connection, and counts it.
func (s *share) countOpen(ctx context.Context) error {
	for wait := time.Duration(0); !s.tryCountOpen(); wait = 5 * time.Millisecond {
		if !pause(ctx, wait) {
			return ctx.Err()
		}
		s.mu.Lock()
		pools := maps.Clone(s.idleLimits)
		s.mu.Unlock()
		for pool, idleLimit := range pools {
			closeIdle(pool, idleLimit)
		}
	}
	return nil
}

func (s *share) tryCountOpen() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open >= s.size {
		return false
	}
	s.open++
	return true
}

func (s *share) countClosed() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open--
}

// countingConnector opens connections within a share, which is known by the time of the first.
type countingConnector struct {
	driver.Connector
	share func() *share
}

func (c countingConnector) Connect(ctx context.Context) (driver.Conn, error) {
	s := c.share()
	if err := s.countOpen(ctx); err != nil {
		return nil, err
	}
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		s.countClosed()
		return nil, err
	}
	return &countedConn{mysqlConn: conn.(mysqlConn), onClose: []func(){s.countClosed}}, nil
}

// mysqlConn is all that database/sql looks for in the MySQL driver's connection.
type mysqlConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.NamedValueChecker
	driver.Pinger
	driver.SessionResetter
	driver.Validator
}

type countedConn struct {
	mysqlConn
	onClose []func()
}

func (c *countedConn) Close() error {
	err := c.mysqlConn.Close()
	for _, call := range c.onClose {
		call()
	}
	c.onClose = nil
	return err
}

// whenClosed has call called once conn, which is from a countingConnector, has been hung up.
func whenClosed(conn *sql.Conn, call func()) {
	err := conn.Raw(func(raw any) error {
		counted := raw.(*countedConn)
		counted.onClose = append(counted.onClose, call)
		return nil
	})
	if err != nil {
		call()
	}
}

// HangUp closes conn instead of returning it to its pool.
func HangUp(conn *sql.Conn) {
	_ = conn.Raw(func(any) error { return driver.ErrBadConn })
}
