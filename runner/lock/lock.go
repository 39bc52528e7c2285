package lock

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/worktime"
)

// Lock is a lock that this process holds.
type Lock struct {
	keeper *Keeper
	row    db.BelfryLock
	ttl    time.Duration
	app    *AppLock
	broken error
	// tried is closed once the lock is taken, or refusal says why not.
	tried   chan struct{}
	refusal error

	ctx      context.Context
	end      context.CancelCauseFunc
	renewing sync.WaitGroup

	// mu guards the layers.
	mu            sync.Mutex
	live, appLive layer
	hasRow        bool
	released      bool
}

// Context ends when the work under the lock must stop: with the cause ErrLost
// when another holder has taken over.
func (l *Lock) Context() context.Context { return l.ctx }

// Token tells this holding of the lock from every other.
func (l *Lock) Token() string { return l.row.Token }

// HasRow is false for a lock on a database where the row layer cannot work.
//
// Deprecated: This is wiring for package task, and of no use to other programs.
func (l *Lock) HasRow() bool { return l.hasRow }

// Broken says why a lock taken with AllowBroken holds only in this process. It is nil for a lock that works.
func (l *Lock) Broken() error { return l.broken }

func (l *Lock) startRenewing(membership context.Context) {
	l.ctx, l.end = context.WithCancelCause(membership)
	n := l.keeper.node
	l.renewing.Go(func() {
		n.Every(l.ctx, max(min(l.ttl/3, n.BeatInterval()), time.Millisecond), "renewing the lock "+l.row.Name, l.Refresh)
	})
}

// Refresh renews the lock now, and takes a layer again whose connection
// dropped. It returns ErrLost once the lock is another's.
func (l *Lock) Refresh(ctx context.Context) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := context.Cause(l.ctx); err != nil {
		return err
	}
	// The layers may be on different servers, and one that hangs must not hold up another.
	var layers sync.WaitGroup
	var liveErr, appErr, rowErr error
	// A context that ended during a query would close the heartbeat's connection.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), answerTimeout)
	defer cancel()
	layers.Go(func() { liveErr = l.live.refresh(ctx) })
	layers.Go(func() { appErr = l.appLive.refresh(ctx) })
	layers.Go(func() { rowErr = l.renewRow(ctx) })
	layers.Wait()
	lost := errors.Is(rowErr, ErrLost) || errors.Is(appErr, db.ErrLockHeld) || !l.hasRow && errors.Is(liveErr, db.ErrLockHeld)
	if lost {
		l.end(ErrLost)
		return ErrLost
	}
	return errors.Join(liveErr, appErr, rowErr)
}

func (l *Lock) renewRow(ctx context.Context) error {
	if !l.hasRow {
		return nil
	}
	select {
	case l.keeper.renewal <- struct{}{}:
		defer func() { <-l.keeper.renewal }()
	case <-l.ctx.Done():
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
	database := l.keeper.node.DB
	ours, err := database.Heartbeat.RenewLock(ctx, db.RenewLockParams{
		Name: l.row.Name, Token: l.row.Token, ExpiresAt: database.Now().Add(l.ttl),
	})
	if err == nil && ours == 0 {
		return ErrLost
	}
	return err
}

// Release frees the lock, also if ctx has ended. After an error its row stays
// until this node's next upkeep. Releasing twice does nothing.
func (l *Lock) Release(ctx context.Context) error {
	l.end(nil)
	l.renewing.Wait()
	return l.releaseLayers(ctx)
}

func (l *Lock) releaseLayers(ctx context.Context) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.released {
		return nil
	}
	l.released = true
	ctx, cancel := worktime.WithTimeout(context.WithoutCancel(ctx), answerTimeout)
	defer cancel()
	defer l.keeper.unreserve(l.row.Name)
	// The row goes before the live layer, or the next holder would find it and be refused.
	defer l.live.release(ctx)
	l.appLive.release(ctx)
	if !l.hasRow {
		return nil
	}
	if _, err := l.keeper.node.DB.Unsynced.DeleteLock(ctx, db.DeleteLockParams{Name: l.row.Name, Token: l.row.Token}); err != nil {
		return fmt.Errorf("release the lock %s: %w", l.row.Name, err)
	}
	return nil
}
