package db

import (
	"context"
	"errors"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"

	sqlite3 "modernc.org/sqlite/lib"
)

// ErrDiskFull says that the disk of a SQLite database takes no more.
var ErrDiskFull = errors.New("the database's disk is full")

const (
	// minFreeSpace is the room below which a disk counts as full before any write has failed.
	minFreeSpace = 1 << 20
	// trialSize is that of the largest request.
	trialSize = 8 << 20
)

// IsDiskFull reports that a write found no room. SQLite gives a used-up quota as a plain failure to write.
func IsDiskFull(err error) bool {
	code := sqliteCode(err)
	return errors.Is(err, ErrDiskFull) || isMySQL(err, mysqlFull) ||
		code == sqlite3.SQLITE_FULL || code == sqlite3.SQLITE_IOERR_WRITE || code == sqlite3.SQLITE_IOERR_SHMSIZE
}

// disk remembers that a write found no room. Later writes that succeed prove
// nothing, since small ones such as heartbeats fit into space that the file already has.
type disk struct {
	wasFull atomic.Bool
	trying  sync.Mutex
}

func (d *disk) note(err error) {
	if err != nil && IsDiskFull(err) {
		d.wasFull.Store(true)
	}
}

// DiskIsFull reports that a SQLite database has no room. After a failed write it tries a large one to find out.
func (d *DB) DiskIsFull(ctx context.Context) bool {
	if d.Address.Engine != SQLite {
		return false
	}
	var space syscall.Statfs_t
	err := syscall.Statfs(filepath.Dir(d.Address.Path), &space)
	if err == nil && space.Blocks > 0 && float64(space.Bavail)*float64(space.Bsize) < minFreeSpace {
		return true
	}
	if d.disk.wasFull.Load() && d.disk.trying.TryLock() {
		defer d.disk.trying.Unlock()
		if d.tryLargeWrite(ctx) == nil {
			d.disk.wasFull.Store(false)
		}
	}
	return d.disk.wasFull.Load()
}

// tryLargeWrite stores an output for the run 0, which does not exist, and deletes it.
func (d *DB) tryLargeWrite(ctx context.Context) error {
	const store = "REPLACE INTO belfry_run_outputs (run_id, output) VALUES (0, zeroblob(?))"
	if _, err := d.ExecContext(ctx, store, trialSize); err != nil {
		return err
	}
	_, err := d.ExecContext(context.WithoutCancel(ctx), "DELETE FROM belfry_run_outputs WHERE run_id = 0")
	return err
}
