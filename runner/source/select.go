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
//
// On MySQL the loop may use any source. So that it always finds a connection, a
// query reads ahead into memory while half of the sources' connections are held open.
func (s *Source) Select(ctx context.Context, query string, values Values) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		stream := rowStream{pool: s.pool(), yield: yield}
		defer stream.letGo()
		err := s.query(ctx, query, values, func(reader *rowReader) error { return reader.yieldAll(stream.add) })
		stream.letGo()
		if !errors.Is(err, errLoopLeft) && stream.flush() && err != nil {
			yield(Row{}, err)
		}
	}
}

// Columns runs a query and returns the names of its columns, also if it finds no row.
func (s *Source) Columns(ctx context.Context, query string, values Values) (names []string, err error) {
	err = s.query(ctx, query, values, func(reader *rowReader) error {
		for _, c := range reader.columns {
			names = append(names, c.name)
		}
		return nil
	})
	return names, err
}

func (s *Source) query(ctx context.Context, query string, values Values, read func(*rowReader) error) error {
	statement, err := s.bindQuery(query, values)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	return s.session(ctx, statement.usesSession, func(conn *sql.Conn) error {
		rows, stored, err := s.dialect.query(ctx, conn, statement)
		if err != nil {
			return err
		}
		defer func() { _ = rows.Close() }()
		defer s.dialect.discard(rows, cancel)
		reader, err := newRowReader(s.dialect, rows, stored)
		if err != nil {
			return err
		}
		return read(reader)
	})
}

// bindQuery hands a text of several statements to the driver as one.
func (s *Source) bindQuery(query string, values Values) (boundStatement, error) {
	statements, err := s.dialect.syntax().split(query)
	if err != nil {
		return boundStatement{}, err
	}
	if len(statements) == 1 {
		return bind(s.dialect, statements[0], values)
	}
	tokens, _ := s.dialect.syntax().tokens(query) // split has read them
	bound, err := bind(s.dialect, tokens, values)
	bound.traits = traits{usesSession: true}
	return bound, err
}

// errLoopLeft says that the caller wants no more rows.
var errLoopLeft = errors.New("the loop was left")

func (r *rowReader) yieldAll(yield func(Row, error) bool) error {
	for r.rows.Next() {
		row, err := r.read()
		if err != nil && !errors.Is(err, ErrBadID) {
			return err
		}
		if !yield(row, err) {
			return errLoopLeft
		}
	}
	return r.rows.Err()
}
