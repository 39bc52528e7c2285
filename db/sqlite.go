package db

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

const (
	maxReaders = 4
	fileTimes  = "_time_format=sqlite&_timezone=UTC"
)

func (d *DB) openSQLite(ctx context.Context) (err error) {
	if err := createPrivately(d.Address.Path); err != nil {
		return err
	}
	// Every process must arrive at the same lock files, whatever link it came by.
	if d.Address.Path, err = filepath.EvalSymlinks(d.Address.Path); err != nil {
		return err
	}
	if d.Address.Path, err = filepath.Abs(d.Address.Path); err != nil {
		return err
	}
	if d.writer, err = d.Address.openKeeping(fileTimes + "&_txlock=immediate&_pragma=synchronous(FULL)"); err != nil {
		return err
	}
	d.writer.SetMaxOpenConns(1)
	d.heartbeat = d.writer
	d.noTimeout = d.writer
	d.writes = newWriteQueue(1)
	if d.reader, err = d.Address.openKeeping(fileTimes + "&_pragma=query_only(true)"); err != nil {
		return err
	}
	d.reader.SetMaxOpenConns(maxReaders)
	d.reader.SetMaxIdleConns(maxReaders)
	d.reader.SetConnMaxIdleTime(time.Minute)
	// Switching to WAL ignores the busy timeout, so it needs the retry.
	return retryConflicts(ctx, func() error {
		_, err := d.writer.ExecContext(ctx, "PRAGMA journal_mode = WAL")
		return err
	})
}

// createPrivately keeps a new database, with its password hashes, from other
// users. It never opens one that exists: closing that would drop the locks
// which SQLite holds on it in this process.
func createPrivately(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o660)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}
