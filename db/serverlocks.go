package db

import (
	"context"
	"database/sql"
	"errors"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/belfry-cron/belfry/internal/worktime"
)

// serverLocks keeps GET_LOCK names on one connection, which it opens when the first is wanted.
type serverLocks struct {
	connect func(context.Context) (*sql.Conn, error)
	// hasWriter reports whether the address now leads to a server that takes writes.
	hasWriter func(context.Context) bool
	// linger is how long the connection stays open with no lock on it.
	linger time.Duration

	opening     singleflight.Group
	mayOpen     context.Context
	stopOpening context.CancelFunc
	session     atomic.Pointer[lockSession]
}

func newServerLocks(
	connect func(context.Context) (*sql.Conn, error), hasWriter func(context.Context) bool, linger time.Duration,
) *serverLocks {
	l := &serverLocks{connect: connect, hasWriter: hasWriter, linger: linger}
	l.mayOpen, l.stopOpening = context.WithCancel(context.Background())
	return l
}

// try takes a lock without waiting for its holder.
func (l *serverLocks) try(ctx context.Context, name string, idle time.Duration) (LiveLock, error) {
	for retried := false; ; {
		session, err := l.openSession(ctx)
		if err != nil {
			return nil, err
		}
		lock, err := session.take(ctx, name, idle)
		switch {
		case err == nil:
			return lock, nil
		case ctx.Err() != nil || !session.closed.Load():
			return nil, err
		case errors.Is(err, errSessionClosed):
		case retried:
			return nil, err
		default:
			// The server may have ended the connection while it was idle.
			retried = true
		}
	}
}

// openSession returns the open session. Those who wait for a new one share it, or its error.
func (l *serverLocks) openSession(ctx context.Context) (*lockSession, error) {
	if session := l.session.Load(); session != nil && !session.closed.Load() {
		return session, nil
	}
	// The opening has a timeout of its own.
	defer worktime.Pause(ctx)()
	select {
	case result := <-l.opening.DoChan("", func() (any, error) { return nil, l.open() }):
		return l.session.Load(), result.Err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (l *serverLocks) open() error {
	if session := l.session.Load(); session != nil && !session.closed.Load() {
		return nil
	}
	ctx, cancel := worktime.WithTimeout(l.mayOpen, lockTimeout)
	defer cancel()
	conn, err := l.connect(ctx)
	if err != nil {
		return err
	}
	l.session.Store(newLockSession(l, conn))
	return nil
}

// close frees every lock.
func (l *serverLocks) close() {
	l.stopOpening()
	if session := l.session.Load(); session != nil {
		session.turn <- struct{}{}
		defer session.endTurn()
		session.close()
	}
}
