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
	"strings"
	"unicode/utf8"

	"modernc.org/sqlite"

	"github.com/belfry-cron/belfry/db"
)

type sqliteDialect struct{ address db.Address }

func (sqliteDialect) syntax() syntax { return syntax{bracketNames: true} }

// bind numbers the markers. Otherwise each statement of a script would start again at the first value.
func (sqliteDialect) bind(n int, value any) (string, any) {
	marker := "?" + strconv.Itoa(n)
	if number, ok := value.(json.Number); ok {
		return marker, exactNumber(number)
	}
	return marker, value
}

func (sqliteDialect) classify(w words) traits {
	t := traits{verb: w.at(0), usesSession: !w.onlyRows() || w.has("LAST_INSERT_ROWID", "CHANGES", "TOTAL_CHANGES")}
	switch t.verb {
	case "SELECT", "WITH":
		t.isSelect = !w.has("RETURNING")
	case "PRAGMA":
		t.reportsInRows = w.has("INTEGRITY_CHECK", "QUICK_CHECK", "FOREIGN_KEY_CHECK")
		t.needsNoTransaction = w.has("FOREIGN_KEYS", "JOURNAL_MODE", "SYNCHRONOUS", "WAL_CHECKPOINT")
	case "VACUUM", "DETACH":
		t.needsNoTransaction = true
	case "BEGIN":
		t.needsNoTransaction = true
		t.effect = begins
	case "COMMIT", "END":
		t.needsNoTransaction = true
		t.effect = commits
	case "ROLLBACK":
		if !w.has("TO") {
			t.effect = rollsBack
		}
	}
	return t
}

func (sqliteDialect) column(t *sql.ColumnType) column {
	return column{date: t.DatabaseTypeName() == "DATE", binary: true}
}

// exact keeps a value's storage class, since to SQLite a blob never equals a text.
func (sqliteDialect) exact(c *column) (any, bool) {
	switch v := c.value.(type) {
	case []byte:
		return append([]byte{}, v...), true // nil would bind as NULL
	case float64:
		return v, true
	case string:
		return v, !utf8.ValidString(v)
	}
	return c.stored, c.stored != nil
}

func (d sqliteDialect) advice(ctx context.Context, conn *sql.Conn) ([]string, error) {
	if d.address.ForeignKeys != "" {
		return nil, nil
	}
	const query = "SELECT COUNT(*) FROM sqlite_schema t, pragma_foreign_key_list(t.name) WHERE t.type = 'table'"
	var keys int
	if err := conn.QueryRowContext(ctx, query).Scan(&keys); err != nil || keys == 0 {
		return nil, err
	}
	return []string{"It declares foreign keys, which SQLite does not enforce unless asked, so ON DELETE CASCADE does nothing; " +
		"end its address in ?foreign_keys=on, or in ?foreign_keys=off to keep it so."}, nil
}

// exists is needed because SQLite's own error names neither the file nor the cause.
func (d sqliteDialect) exists() error {
	if _, err := os.Stat(d.address.Path); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("the file %s does not exist", d.address.Path)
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

func (sqliteDialect) exec(ctx context.Context, on executor, s boundStatement) (int64, error) {
	if s.reportsInRows {
		return 0, checkDatabase(ctx, on, s)
	}
	before, err := totalChanges(ctx, on)
	if err != nil {
		return 0, err
	}
	result, err := on.ExecContext(ctx, s.text, s.args...)
	if err != nil {
		return 0, unwrapSQLite(err)
	}
	after, err := totalChanges(ctx, on)
	// After a statement that writes nothing, SQLite repeats the last one's count.
	if err != nil || after == before {
		return 0, err
	}
	return result.RowsAffected()
}

// checkDatabase runs PRAGMA integrity_check or its like, and makes an error of the first fault that it reports.
func checkDatabase(ctx context.Context, on executor, s boundStatement) error {
	rows, err := on.QueryContext(ctx, s.text, s.args...)
	if err != nil {
		return unwrapSQLite(err)
	}
	defer func() { _ = rows.Close() }()
	if !rows.Next() {
		return rows.Err()
	}
	if columns, _ := rows.Columns(); len(columns) > 1 { // foreign_key_check
		var table, rowID, parent, key sql.NullString
		if err := rows.Scan(&table, &rowID, &parent, &key); err != nil {
			return err
		}
		return fmt.Errorf("a row of %s refers to one that %s does not have", table.String, parent.String)
	}
	var finding string
	if err := rows.Scan(&finding); err != nil || finding == "ok" {
		return err
	}
	return errors.New(finding)
}

func (sqliteDialect) committedBefore(error) bool { return false }

func (sqliteDialect) commitOpen(ctx context.Context, conn *sql.Conn) error {
	_, err := conn.ExecContext(ctx, "COMMIT")
	if err != nil && strings.Contains(err.Error(), "no transaction is active") {
		return nil
	}
	return unwrapSQLite(err)
}

func (sqliteDialect) rollbackWasPartial(context.Context, *sql.Conn) bool { return false }

// totalChanges counts the rows that a connection has ever written.
func totalChanges(ctx context.Context, on executor) (n int64, err error) {
	err = on.QueryRowContext(ctx, "SELECT total_changes()").Scan(&n)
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
