package db

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"

	"github.com/pressly/goose/v3"

	"github.com/belfry-cron/belfry/migrations"
)

// copyVersion is the schema version of a database that is being copied into.
// No release knows it, so none opens that database, however old it is.
const copyVersion = 1_000_000_000

// ErrUnfinishedCopy refuses a database whose copy is still going, or was cut off.
var ErrUnfinishedCopy = errors.New("holds an unfinished copy")

// BeginCopy marks the database as an unfinished copy, and then brings its schema up to date.
func (d *DB) BeginCopy(ctx context.Context) error {
	provider, err := d.migrations(goose.WithAllowOutofOrder(true))
	if err != nil {
		return err
	}
	// This creates the table of versions.
	version, err := provider.GetDBVersion(ctx)
	if err != nil {
		return fmt.Errorf("create a table in %s: %w", d.Address, err)
	}
	if version != copyVersion {
		if err := d.noteVersion(ctx, copyVersion); err != nil {
			return fmt.Errorf("mark %s as a copy: %w", d.Address, err)
		}
	}
	_, err = d.applyMigrations(ctx, provider)
	return err
}

// FinishCopy lets nodes open the database.
func (d *DB) FinishCopy(ctx context.Context) error {
	_, err := d.ExecContext(ctx, "DELETE FROM "+versionTable+" WHERE version_id = ?", copyVersion)
	return err
}

var insertStatement = regexp.MustCompile(`(?m)^INSERT\b.* INTO (\w+)`)

// SeededTables names the tables in which a migration puts a row, so that even a new database has it.
func SeededTables() (map[string]bool, error) {
	files, err := fs.Glob(migrations.Files, string(SQLite)+"/*.sql")
	if err != nil {
		return nil, err
	}
	seeded := map[string]bool{}
	for _, file := range files {
		text, err := migrations.Files.ReadFile(file)
		if err != nil {
			return nil, err
		}
		for _, match := range insertStatement.FindAllSubmatch(text, -1) {
			seeded[string(match[1])] = true
		}
	}
	return seeded, nil
}
