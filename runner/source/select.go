package source

import (
	"context"
	"database/sql"
	"errors"
	"iter"
)

// Select streams the rows of a query. An error other than [ErrBadID] is the
// last thing it yields.
//
// Ending ctx, or leaving the loop early, stops the statement on the server.
// SQLite's driver can interrupt only the search for the first row, so a later
// search runs on until it finds a row or the end.
//
// The statement is open while the loop runs. On a SQLite file that is not in
// WAL mode it keeps writers out, so write after the loop.
func (s *Source) Select(ctx context.Context, query string, values Values) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		statement, err := bind(s.dialect, query, values)
		if err != nil {
			yield(Row{}, err)
			return
		}
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()

		err = s.session(ctx, func(conn *sql.Conn) error {
			rows, err := conn.QueryContext(ctx, statement.text, statement.args...)
			if err != nil {
				return err
			}
			defer func() { _ = rows.Close() }()
			defer s.dialect.discard(rows, cancel)
			return yieldRows(s.dialect, rows, yield)
		})
		if err != nil && !errors.Is(err, errLoopLeft) {
			yield(Row{}, err)
		}
	}
}

// errLoopLeft says that the caller wants no more rows.
var errLoopLeft = errors.New("the loop was left")

func yieldRows(d dialect, rows *sql.Rows, yield func(Row, error) bool) error {
	reader, err := newRowReader(d, rows)
	if err != nil {
		return err
	}
	for rows.Next() {
		row, err := reader.read()
		if err != nil && !errors.Is(err, ErrBadID) {
			return err
		}
		if !yield(row, err) {
			return errLoopLeft
		}
	}
	return rows.Err()
}
