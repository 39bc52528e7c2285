package lock

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/belfry-cron/belfry/db"
)

// rowlessTries bounds the wait for the row of a live lock's holder.
const rowlessTries = 5

// take gets each of the two layers that works.
func (l *Lock) take(ctx context.Context) error {
	liveErr := l.takeLive(ctx)
	if liveErr != nil && !db.IsMissing(liveErr) {
		return liveErr
	}
	rowErr := l.takeRow(ctx)
	if rowErr != nil && !db.IsMissing(rowErr) {
		return rowErr
	}
	if liveErr != nil && rowErr != nil {
		l.broken = fmt.Errorf("%w: %w; %w", ErrBroken, liveErr, rowErr)
	} else if err := errors.Join(liveErr, rowErr); err != nil {
		l.keeper.node.Log.Warn("only one layer of the lock works", "lock", l.row.Name, "error", err)
	}
	return nil
}

// takeApp takes the application's lock, if there is one. It may wait for a connection, so the other layers renew meanwhile.
func (l *Lock) takeApp(ctx context.Context) error {
	if l.app == nil {
		return nil
	}
	appLive := layer{try: l.tryApp}
	err := appLive.take(ctx)
	if errors.Is(err, db.ErrLockHeld) {
		return &HeldError{Row{Name: l.app.Name, Holder: "the application", Live: true}}
	}
	if err != nil {
		return fmt.Errorf("take %s on source %s: %w", l.app.Name, l.app.Source.Name(), err)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.appLive = appLive
	return nil
}

func (l *Lock) takeLive(ctx context.Context) error {
	database := l.keeper.node.DB
	l.live.try = func(ctx context.Context) (db.LiveLock, error) {
		return database.TryLock(ctx, l.row.Name, l.idle())
	}
	for tries := 1; ; tries++ {
		err := l.live.take(ctx)
		if !errors.Is(err, db.ErrLockHeld) {
			return err
		}
		other, err := database.GetLock(ctx, l.row.Name)
		if err == nil {
			return &HeldError{rowOf(other, true)}
		}
		if !errors.Is(err, sql.ErrNoRows) || tries == rowlessTries {
			return &HeldError{Row{Name: l.row.Name, Live: true}}
		}
		// The holder is about to write its row, has just deleted it, or was only looking.
		time.Sleep(time.Duration(tries) * 5 * time.Millisecond)
	}
}

func (l *Lock) takeRow(ctx context.Context) error {
	database := l.keeper.node.DB
	for {
		err := database.Unsynced.InsertLock(ctx, db.InsertLockParams(l.row))
		l.hasRow = err == nil
		if !db.IsDuplicate(err) {
			return err
		}
		other, err := database.GetLock(ctx, l.row.Name)
		switch {
		case errors.Is(err, sql.ErrNoRows):
		case err != nil:
			return err
		case other.NodeID == l.row.NodeID:
			// This process does not hold it, so it failed to delete the row.
			_, err = database.DeleteLock(ctx, db.DeleteLockParams{Name: other.Name, Token: other.Token})
		case other.ExpiresAt.After(database.Now()):
			return &HeldError{rowOf(other, false)}
		default:
			_, err = database.DeleteExpiredLock(ctx, db.DeleteExpiredLockParams{Name: other.Name, ExpiresAt: database.Now()})
		}
		if err != nil && !errors.Is(err, sql.ErrNoRows) {
			return err
		}
	}
}

func (l *Lock) tryApp(ctx context.Context) (db.LiveLock, error) {
	return db.AppPoolOf(l.app.Source).TryLock(ctx, l.app.Name, l.idle())
}

// idle is how long a server keeps the live lock of a frozen node.
func (l *Lock) idle() time.Duration { return max(l.keeper.node.Timeout, 2*time.Second) }

// layer is a live lock that can be taken again after its connection dropped.
type layer struct {
	try    func(context.Context) (db.LiveLock, error)
	lock   db.LiveLock
	wanted bool
}

func (y *layer) take(ctx context.Context) (err error) {
	y.lock, err = y.try(ctx)
	y.wanted = y.wanted || err == nil
	return err
}

func (y *layer) refresh(ctx context.Context) error {
	if !y.wanted || y.lock != nil && y.lock.Held(ctx) {
		return nil
	}
	y.release(ctx)
	return y.take(ctx)
}

func (y *layer) release(ctx context.Context) {
	if y.lock != nil {
		y.lock.Release(ctx)
		y.lock = nil
	}
}
