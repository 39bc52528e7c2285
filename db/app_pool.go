package db

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/belfry-cron/belfry/internal/worktime"
)

const (
	// sourceIdleLimit lets items that run side by side keep their connections.
	sourceIdleLimit = 16
	// errandLifetime lets a burst of errands share one connection.
	errandLifetime = time.Second
	// appLockLinger is short, since the connection of a source's locks takes one of the sources' turns.
	appLockLinger = 100 * time.Millisecond
)

// AppPool has the connections to an application's database, with that application's
// own settings. On MySQL they count toward the process's [Bound], and a caller waits for its turn.
type AppPool struct {
	address Address
	// shared keeps its connections. singleUse closes each after its use, since neither driver can reset a session.
	shared, singleUse *sql.DB

	// The fields below serve MySQL only.
	connector driver.Connector
	errands   *sql.DB
	locks     *serverLocks
	joining   singleflight.Group
	// server is set before the first connection is opened.
	server atomic.Pointer[server]
	closed atomic.Bool
}

// AppPool connects on first use and never creates a file.
func (a Address) AppPool() (*AppPool, error) {
	p := &AppPool{address: a}
	open := p.openMySQL
	if a.Engine == SQLite {
		open = p.openSQLite
	}
	if err := open(); err != nil {
		return nil, err
	}
	p.shared.SetMaxIdleConns(sourceIdleLimit)
	p.singleUse.SetMaxIdleConns(0)
	return p, nil
}

func (p *AppPool) openSQLite() (err error) {
	if p.shared, err = p.address.Pool(); err != nil {
		return err
	}
	if p.singleUse, err = p.address.Pool(); err != nil {
		return errors.Join(err, p.shared.Close())
	}
	return nil
}

func (p *AppPool) openMySQL() (err error) {
	if p.connector, err = newConnector(p.address.server); err != nil {
		return fmt.Errorf("open %s: %w", p.address, err)
	}
	counting := countingConnector{Connector: p.connector, share: func() *share { return &p.server.Load().sources }}
	p.shared = sql.OpenDB(counting)
	// After a failover, a connection that only reads gets no error that would move it.
	p.shared.SetConnMaxLifetime(time.Minute)
	p.singleUse = sql.OpenDB(counting)
	p.errands = p.newErrandPool()
	p.locks = newServerLocks(p.connectForLocks, p.hasWriter, appLockLinger)
	return nil
}

func (p *AppPool) newErrandPool() *sql.DB {
	pool := sql.OpenDB(countingConnector{Connector: p.connector, share: func() *share { return &p.server.Load().errands }})
	pool.SetMaxIdleConns(errandConnections)
	pool.SetConnMaxLifetime(errandLifetime)
	return pool
}

// join returns the pool's server. Those who ask at the same time share one answer, also if it is an error.
func (p *AppPool) join(ctx context.Context) (*server, error) {
	if s := p.server.Load(); s != nil {
		return s, nil
	}
	joined := p.joining.DoChan("", func() (any, error) {
		ctx, cancel := context.WithTimeout(context.Background(), answerTimeout)
		defer cancel()
		first := sql.OpenDB(p.connector)
		defer func() { _ = first.Close() }()
		s, err := serverAt(ctx, p.address.server.Addr, first)
		if err == nil && p.server.CompareAndSwap(nil, s) {
			s.sources.addPool(p.shared, sourceIdleLimit)
			s.errands.addPool(p.errands, errandConnections)
		}
		return nil, err
	})
	select {
	case result := <-joined:
		return p.server.Load(), result.Err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// takeTurn waits until sources have a connection to spare.
func (p *AppPool) takeTurn(ctx context.Context) (end func(), err error) {
	if p.address.Engine == SQLite {
		return func() {}, nil
	}
	s, err := p.join(ctx)
	if err != nil {
		return nil, err
	}
	return s.sources.turns.Return, s.sources.turns.Take(ctx)
}

// Borrow returns a connection until giveBack is called. A fresh one is new, and is closed after its use.
func (p *AppPool) Borrow(ctx context.Context, fresh bool) (conn *sql.Conn, giveBack func(), err error) {
	endTurn, err := p.takeTurn(ctx)
	if err != nil {
		return nil, nil, err
	}
	pool := p.shared
	if fresh {
		pool = p.singleUse
	}
	if conn, err = pool.Conn(ctx); err != nil {
		endTurn()
		return nil, nil, err
	}
	return conn, sync.OnceFunc(func() {
		_ = conn.Close()
		endTurn()
	}), nil
}

// Conn returns a new connection, whose turn ends when it is closed.
func (p *AppPool) Conn(ctx context.Context) (*sql.Conn, error) {
	endTurn, err := p.takeTurn(ctx)
	if err != nil {
		return nil, err
	}
	return p.connectUntilClosed(ctx, endTurn)
}

func (p *AppPool) connectUntilClosed(ctx context.Context, endTurn func()) (*sql.Conn, error) {
	conn, err := p.singleUse.Conn(ctx)
	if err != nil {
		endTurn()
		return nil, err
	}
	if p.address.Engine == MySQL {
		whenClosed(conn, endTurn)
	}
	return conn, nil
}

// TryHold asks whether a borrowed connection may stay taken while its user does
// other work, which may need a connection too. It may, until release, if ok.
func (p *AppPool) TryHold() (release func(), ok bool) {
	s := p.server.Load()
	if s == nil {
		return func() {}, true
	}
	return s.holds.Return, s.holds.TryTake()
}

// Errand runs a short statement on a MySQL server, however busy the sources are. It also works after Close.
func (p *AppPool) Errand(ctx context.Context, do func(*sql.Conn) error) error {
	if p.address.Engine != MySQL {
		return errNotMySQLSource
	}
	s, err := p.join(ctx)
	if err != nil {
		return err
	}
	if err := s.errands.turns.Take(ctx); err != nil {
		return err
	}
	defer s.errands.turns.Return()
	conn, err := p.errands.Conn(ctx)
	if err != nil && p.closed.Load() {
		late := p.newErrandPool()
		defer func() { _ = late.Close() }()
		conn, err = late.Conn(ctx)
	}
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	return do(conn)
}

var errNotMySQLSource = errors.New("only a MySQL server has named locks")

// TryLock takes exactly that GET_LOCK name, on the one connection that has all the locks of this pool.
func (p *AppPool) TryLock(ctx context.Context, name string, idle time.Duration) (LiveLock, error) {
	if p.address.Engine != MySQL {
		return nil, errNotMySQLSource
	}
	return p.locks.try(ctx, name, idle)
}

func (p *AppPool) connectForLocks(ctx context.Context) (*sql.Conn, error) {
	s, err := p.join(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.holds.Take(ctx); err != nil {
		return nil, err
	}
	// A run whose lock has dropped must not wait behind all the statements.
	if err := s.sources.turns.TakeNext(ctx); err != nil {
		s.holds.Return()
		return nil, err
	}
	return p.connectUntilClosed(ctx, func() {
		s.sources.turns.Return()
		s.holds.Return()
	})
}

// hasWriter reports whether a new connection leads to a server that takes writes.
func (p *AppPool) hasWriter(ctx context.Context) bool {
	ctx, cancel := worktime.WithTimeout(ctx, p.address.server.Timeout)
	defer cancel()
	closeIdle(p.errands, errandConnections)
	readOnly := true
	err := p.Errand(ctx, func(conn *sql.Conn) error { return conn.QueryRowContext(ctx, "SELECT "+isReadOnly).Scan(&readOnly) })
	return err == nil && !readOnly
}

// ServerLimit is how many connections the MySQL server takes. It is 0 if there is no limit, or before the first use.
func (p *AppPool) ServerLimit() int { return p.server.Load().connectionLimit() }

// CloseIdle closes the idle connections, which after a failover are still with the old writer.
func (p *AppPool) CloseIdle() { closeIdle(p.shared, sourceIdleLimit) }

// Close closes the idle connections at once, and the others as they come free.
func (p *AppPool) Close() error {
	p.closed.Store(true)
	err := errors.Join(p.shared.Close(), p.singleUse.Close())
	if p.address.Engine == SQLite {
		return err
	}
	p.locks.stopOpening()
	if s := p.server.Load(); s != nil {
		s.sources.removePool(p.shared)
		s.errands.removePool(p.errands)
	}
	return errors.Join(err, p.errands.Close())
}

// AppPoolHolder is embedded by a public type that has an AppPool. AppPoolOf reaches it.
type AppPoolHolder struct{ pool *AppPool }

// Holder returns an AppPoolHolder of p.
func (p *AppPool) Holder() AppPoolHolder { return AppPoolHolder{p} }

func (h AppPoolHolder) held() *AppPool { return h.pool }

// AppPoolOf returns the AppPool of a source.
func AppPoolOf(source interface{ held() *AppPool }) *AppPool { return source.held() }
