package source

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strconv"

	"modernc.org/sqlite"
)

type sqliteDialect struct{ path string }

func (sqliteDialect) syntax() syntax { return syntax{bracketNames: true} }

// bind numbers the markers. Otherwise each statement of a script would start again at the first value.
func (sqliteDialect) bind(n int, value any) (string, any) {
	marker := "?" + strconv.Itoa(n)
	if number, ok := value.(json.Number); ok {
		return marker, exactNumber(number)
	}
	return marker, value
}

func (sqliteDialect) column(t *sql.ColumnType) column {
	return column{date: t.DatabaseTypeName() == "DATE"}
}

// exists is needed because SQLite's own error names neither the file nor the cause.
func (d sqliteDialect) exists() error {
	if _, err := os.Stat(d.path); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the file %s does not exist", d.path)
	}
	return nil
}

func (sqliteDialect) ping(ctx context.Context, conn *sql.Conn) error {
	_, err := conn.ExecContext(ctx, "PRAGMA schema_version") // reads the file's header
	return err
}

// cancellable has nothing to add: the driver interrupts a statement by itself.
func (sqliteDialect) cancellable(_ context.Context, _ *sql.Conn, use func() error) error {
	return use()
}

func (sqliteDialect) exec(ctx context.Context, tx *sql.Tx, s boundStatement) (int64, error) {
	before, err := totalChanges(ctx, tx)
	if err != nil {
		return 0, err
	}
	result, err := tx.ExecContext(ctx, s.text, s.args...)
	if err != nil {
		return 0, unwrapSQLite(err)
	}
	after, err := totalChanges(ctx, tx)
	// After a statement that writes nothing, SQLite repeats the last one's count.
	if err != nil || after == before {
		return 0, err
	}
	return result.RowsAffected()
}

// totalChanges counts the rows that a connection has ever written.
func totalChanges(ctx context.Context, tx *sql.Tx) (n int64, err error) {
	err = tx.QueryRowContext(ctx, "SELECT total_changes()").Scan(&n)
	return n, err
}

// sqliteWrapping is what the driver puts around the database's own words.
var sqliteWrapping = regexp.MustCompile(`^(constraint failed|SQL logic error): | \(\d+\)$`)

// unwrapSQLite lets the message of a trigger or a constraint read as its author wrote it.
func unwrapSQLite(err error) error {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return errors.New(sqliteWrapping.ReplaceAllString(e.Error(), ""))
	}
	return err
}

// discard has nothing to do: closing the rows ends the statement.
func (sqliteDialect) discard(*sql.Rows, func()) {}
