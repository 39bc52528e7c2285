package source

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"

	"modernc.org/sqlite"
)

// Exec runs the statements in one transaction and returns the sum of the rows
// they affected. Nothing runs unless every placeholder has a value. Ending ctx
// stops the statement on the server and rolls back.
func (s *Source) Exec(ctx context.Context, statements []string, values Values) (int64, error) {
	name := func(i int, err error) error {
		if err = plain(err); len(statements) == 1 {
			return err
		}
		return fmt.Errorf("%w (statement %d)", err, i+1)
	}
	texts, args := make([]string, len(statements)), make([][]any, len(statements))
	for i, statement := range statements {
		var err error
		if texts[i], args[i], err = bind(statement, values, s.IsMySQL()); err != nil {
			return 0, name(i, err)
		}
	}

	var total int64
	err := s.session(ctx, func(conn *sql.Conn) error {
		tx, err := conn.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer func() { _ = tx.Rollback() }()
		for i, text := range texts {
			n, err := s.exec(ctx, tx, text, args[i])
			if err != nil {
				return name(i, err)
			}
			total += n
		}
		return tx.Commit()
	})
	if err != nil {
		return 0, err
	}
	return total, nil
}

// sqliteWrapping is what the driver puts around the database's own words.
var sqliteWrapping = regexp.MustCompile(`^(constraint failed|SQL logic error): | \(\d+\)$`)

// plain lets the message of a trigger or a constraint read as its author wrote it.
func plain(err error) error {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return errors.New(sqliteWrapping.ReplaceAllString(e.Error(), ""))
	}
	return err
}

func (s *Source) exec(ctx context.Context, tx *sql.Tx, text string, args []any) (int64, error) {
	before, err := s.changes(ctx, tx)
	if err != nil {
		return 0, err
	}
	result, err := tx.ExecContext(ctx, text, args...)
	if err != nil {
		return 0, err
	}
	// After a statement that writes nothing, SQLite repeats the last one's count.
	if after, err := s.changes(ctx, tx); err != nil || !s.IsMySQL() && after == before {
		return 0, err
	}
	return result.RowsAffected()
}

// changes counts the rows that a SQLite connection has ever written.
func (s *Source) changes(ctx context.Context, tx *sql.Tx) (n int64, err error) {
	if !s.IsMySQL() {
		err = tx.QueryRowContext(ctx, "SELECT total_changes()").Scan(&n)
	}
	return n, err
}
