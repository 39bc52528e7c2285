package db

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/gofrs/flock"
)

// MaxServerLockName is MySQL's limit, in characters.
const MaxServerLockName = 64

// ErrLockHeld says that another holder has a live lock.
var ErrLockHeld = errors.New("the lock is held")

// LiveLock is a lock that dies with its process. It is for one goroutine at a time.
type LiveLock interface {
	// Held reports whether the lock is still ours, and keeps its connection awake.
	Held(ctx context.Context) bool
	Release(ctx context.Context)
}

// TryLock takes a live lock without waiting. A MySQL server frees it when Held
// has not been called for idle, on this lock or on another: all share one connection.
func (d *DB) TryLock(ctx context.Context, name string, idle time.Duration) (LiveLock, error) {
	if d.Address.Engine == SQLite {
		return d.tryFileLock(name)
	}
	return d.locks.try(ctx, d.serverLockName(name), idle)
}

// LockIsGrantedTwice reports whether a MySQL server gives a second connection a lock that this process holds.
func (d *DB) LockIsGrantedTwice(ctx context.Context, name string) (bool, error) {
	conn, err := d.reader.Conn(ctx)
	if err != nil {
		return false, err
	}
	// Hanging up frees whatever it got.
	defer HangUp(conn)
	var got sql.NullBool
	err = conn.QueryRowContext(ctx, "SELECT GET_LOCK(?, 0)", d.serverLockName(name)).Scan(&got)
	return got.Bool, err
}

// LockIsLive reports whether any process holds the live lock.
func (d *DB) LockIsLive(ctx context.Context, name string) (bool, error) {
	if d.Address.Engine == MySQL {
		var holder sql.NullInt64
		err := d.reader.QueryRowContext(ctx, "SELECT IS_USED_LOCK(?)", d.serverLockName(name)).Scan(&holder)
		return holder.Valid, err
	}
	lock, err := d.tryFileLock(name)
	if errors.Is(err, ErrLockHeld) {
		return true, nil
	}
	if err == nil {
		lock.Release(ctx)
	}
	return false, err
}

// serverLockName holds the database's name because these locks are server-wide.
func (d *DB) serverLockName(name string) string {
	full := strings.ToLower(d.Address.server.DBName + "." + name)
	if utf8.RuneCountInString(full) > MaxServerLockName {
		return fmt.Sprintf("%x", sha256.Sum256([]byte(full)))
	}
	return full
}

func (d *DB) tryFileLock(name string) (LiveLock, error) {
	dir := d.Address.Path + "-locks"
	if err := os.MkdirAll(dir, 0o775); err != nil {
		return nil, err
	}
	// Readable by all, so that a run as root does not lock the service's user out.
	file := flock.New(filepath.Join(dir, fmt.Sprintf("%x", sha256.Sum256([]byte(name)))), flock.SetPermissions(0o664))
	got, err := file.TryLock()
	if err != nil {
		return nil, err
	}
	if !got {
		return nil, ErrLockHeld
	}
	return fileLock{file}, nil
}

type fileLock struct{ file *flock.Flock }

func (l fileLock) Held(context.Context) bool { return l.file.Locked() }

func (l fileLock) Release(context.Context) { _ = l.file.Unlock() }
