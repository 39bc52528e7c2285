package source

import (
	"context"
	"database/sql"
	"fmt"
	"slices"

	"github.com/belfry-cron/belfry/db"
)

// Exec runs the statements in one transaction and returns the sum of the rows
// they affected. Nothing runs unless every placeholder has a value. Ending ctx
// stops the statement on the server and rolls back.
//
// Some statements commit by themselves, as TRUNCATE does on MySQL. The error
// of a later one then says what stayed done.
func (s *Source) Exec(ctx context.Context, statements []string, values Values) (int64, error) {
	return s.exec(ctx, statements, values, true)
}

// ExecEach is [Source.Exec] without the transaction: the statements run one by
// one on one connection, and each commits. It stops at the first error.
func (s *Source) ExecEach(ctx context.Context, statements []string, values Values) (int64, error) {
	return s.exec(ctx, statements, values, false)
}

func (s *Source) exec(ctx context.Context, texts []string, values Values, inTransaction bool) (int64, error) {
	statements, err := s.bindAll(texts, values)
	if err != nil {
		return 0, err
	}
	first := newScript(s.dialect, statements, inTransaction)
	affected, err := s.runScript(ctx, first)
	if !db.IsReadOnly(err) {
		return affected, err
	}
	// After a failover the open connections are still with the old writer.
	s.pool().CloseIdle()
	if !first.canRepeat() {
		return 0, err
	}
	return s.runScript(ctx, newScript(s.dialect, statements, inTransaction))
}

func (s *Source) runScript(ctx context.Context, sc *script) (int64, error) {
	usesSession := slices.ContainsFunc(sc.statements, func(b boundStatement) bool { return b.usesSession })
	err := s.session(ctx, usesSession, func(conn *sql.Conn) error { return sc.run(ctx, conn) })
	if err != nil {
		return 0, err
	}
	return sc.affected, nil
}

func (s *Source) bindAll(texts []string, values Values) ([]boundStatement, error) {
	statements, err := s.splitAll(texts)
	if err != nil {
		return nil, err
	}
	bound := make([]boundStatement, len(statements))
	for i, statement := range statements {
		bound[i], err = bind(s.dialect, statement, values)
		if err != nil {
			return nil, numbered(err, i, len(statements))
		}
	}
	return bound, nil
}

func (s *Source) splitAll(texts []string) ([]statement, error) {
	var all []statement
	for _, text := range texts {
		statements, err := s.dialect.syntax().split(text)
		if err != nil {
			return nil, numbered(err, len(all), len(texts))
		}
		all = append(all, statements...)
	}
	return all, nil
}

// numbered says which statement an error is about, if there are several.
func numbered(err error, index, count int) error {
	if count == 1 {
		return err
	}
	return fmt.Errorf("%w (statement %d)", err, index+1)
}
