package db

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/pressly/goose/v3"

	"github.com/belfry-cron/belfry/migrations"
)

const versionTable = "belfry_migrations"

var mysqlDuplicateColumnOrIndex = []uint16{1060, 1061}

// Migrate brings the schema up to date and returns how many migrations that
// took. Nodes that start together take turns.
func (d *DB) Migrate(ctx context.Context) (int, error) {
	if pending, err := d.Pending(ctx); err != nil || pending == 0 {
		return 0, err
	}
	lock, err := d.TryLock(ctx, "belfry.migrate", time.Hour)
	for errors.Is(err, ErrLockHeld) && pause(ctx, 50*time.Millisecond) {
		lock, err = d.TryLock(ctx, "belfry.migrate", time.Hour)
	}
	if err == nil {
		defer lock.Release(ctx)
	} else if !IsMissing(err) {
		return 0, fmt.Errorf("wait to migrate %s: %w", d.Address, err)
	}
	provider, err := d.migrations()
	if err != nil {
		return 0, err
	}
	return d.applyMigrations(ctx, provider)
}

func (d *DB) applyMigrations(ctx context.Context, provider *goose.Provider) (int, error) {
	for applied := 0; ; applied++ {
		_, err := provider.UpByOne(ctx)
		if errors.Is(err, goose.ErrNoNextVersion) {
			return applied, nil
		}
		// MySQL has no IF NOT EXISTS for ADD COLUMN and CREATE INDEX, so such a statement is a migration by itself.
		// If what it adds is there, a node was stopped before it could note the version.
		if partial, ok := errors.AsType[*goose.PartialError](err); ok && isMySQL(err, mysqlDuplicateColumnOrIndex) {
			err = d.noteVersion(ctx, partial.Failed.Source.Version)
		}
		if err != nil {
			return 0, fmt.Errorf("migrate %s: %w", d.Address, err)
		}
	}
}

func (d *DB) noteVersion(ctx context.Context, version int64) error {
	_, err := d.writer.ExecContext(ctx, "INSERT INTO "+versionTable+" (version_id, is_applied) VALUES (?, TRUE)", version)
	return err
}

// Pending counts the migrations that Migrate would apply, and writes nothing.
// A schema newer than this program is an error, and so is an unfinished copy.
func (d *DB) Pending(ctx context.Context) (int, error) {
	provider, err := d.migrations()
	if err != nil {
		return 0, err
	}
	var have int
	err = d.reader.QueryRowContext(ctx, "SELECT COALESCE(MAX(version_id), 0) FROM "+versionTable).Scan(&have)
	if err != nil && !IsMissing(err) {
		return 0, fmt.Errorf("read the schema version of %s: %w", d.Address, err)
	}
	if have == copyVersion {
		return 0, fmt.Errorf("%s %w: wait for `belfry copy`, or if it was cut off, run it again", d.Address, ErrUnfinishedCopy)
	}
	known := len(provider.ListSources())
	if have > known {
		return 0, fmt.Errorf("%s has schema version %d and this Belfry knows only %d: use a newer Belfry",
			d.Address, have, known)
	}
	return known - have, nil
}

func (d *DB) migrations(options ...goose.ProviderOption) (*goose.Provider, error) {
	files, err := fs.Sub(migrations.Files, string(d.Address.Engine))
	if err != nil {
		return nil, err
	}
	dialect := goose.DialectSQLite3
	if d.Address.Engine == MySQL {
		dialect = goose.DialectMySQL
	}
	// The global registry holds the migrations of a program that embeds Belfry.
	options = append(options, goose.WithTableName(versionTable), goose.WithDisableGlobalRegistry(true))
	return goose.NewProvider(dialect, d.noTimeout, files, options...)
}
