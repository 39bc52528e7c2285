package db

import (
	"context"
	"math/rand/v2"
	"time"
)

const conflictTries = 12

// Tx is an open transaction.
type Tx struct {
	*Queries
	// Now is the clock, read once for the transaction.
	Now time.Time
}

// Tx runs fn in a transaction and commits if it returns nil. After a deadlock
// fn runs again, so it must have no effect but on tx and its results. It must
// write only through tx: SQLite has one writer, and fn has it.
func (d *DB) Tx(ctx context.Context, fn func(tx *Tx) error) error {
	return d.write(ctx, func() error {
		tx, err := d.writer.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer func() { _ = tx.Rollback() }()
		if err := fn(&Tx{Queries: New(tx), Now: d.Now()}); err != nil {
			return err
		}
		return tx.Commit()
	})
}

func (p pools) write(ctx context.Context, try func() error) (err error) {
	if err := p.writes.enter(ctx); err != nil {
		return err
	}
	defer func() { p.writes.leave(err) }()
	return p.onWriter(func() error { return retryConflicts(ctx, try) })
}

func retryConflicts(ctx context.Context, try func() error) error {
	for n := 1; ; n++ {
		err := try()
		if n == conflictTries || !isConflict(err) {
			return err
		}
		if !pause(ctx, rand.N(time.Duration(n*n)*5*time.Millisecond)) {
			return err
		}
	}
}

// Persist calls try again for as long as the database is unavailable, until
// ctx ends. A commit can succeed and its answer be lost, so try must be safe to repeat.
func Persist(ctx context.Context, try func() error) error {
	for wait := 50 * time.Millisecond; ; wait = min(2*wait, time.Second) {
		err := try()
		if !IsUnavailable(err) || !pause(ctx, wait) {
			return err
		}
	}
}

// pause reports false if ctx ended first.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
