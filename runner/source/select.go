package source

import (
	"context"
	"database/sql"
	"errors"
	"iter"
	"time"
)

// drainTime is how long the unwanted rest of a result may take to arrive. Up to
// then, reading it is cheaper than a KILL and a new connection.
const drainTime = 50 * time.Millisecond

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
		text, args, err := bind(query, values, s.IsMySQL())
		if err != nil {
			yield(Row{}, err)
			return
		}
		ctx, abandon := context.WithCancel(ctx)
		defer abandon()

		wanted := true
		err = s.session(ctx, func(conn *sql.Conn) error {
			rows, err := conn.QueryContext(ctx, text, args...)
			if err != nil {
				return err
			}
			defer func() { _ = rows.Close() }()
			reader, err := newRowReader(rows, s.IsMySQL())
			for err == nil && wanted && rows.Next() {
				var row Row
				if row, err = reader.read(); err == nil || errors.Is(err, ErrBadID) {
					wanted, err = yield(row, err), nil
				}
			}
			if err == nil && wanted {
				return rows.Err()
			}
			if s.IsMySQL() {
				drain(rows, abandon)
			}
			return err
		})
		if err != nil && wanted {
			yield(Row{}, err)
		}
	}
}

// drain does what Close would do, but where it can be interrupted.
func drain(rows *sql.Rows, abandon func()) {
	defer time.AfterFunc(drainTime, abandon).Stop()
	for rows.Next() { // the rows are not wanted
	}
}
