package source

import (
	"context"
	"database/sql"
	"fmt"
)

// Exec runs the statements in one transaction and returns the sum of the rows
// they affected. Nothing runs unless every placeholder has a value. Ending ctx
// stops the statement on the server and rolls back.
func (s *Source) Exec(ctx context.Context, statements []string, values Values) (int64, error) {
	numbered := func(i int, err error) error {
		if len(statements) == 1 {
			return err
		}
		return fmt.Errorf("%w (statement %d)", err, i+1)
	}
	bound := make([]boundStatement, len(statements))
	for i, statement := range statements {
		b, err := bind(s.dialect, statement, values)
		if err != nil {
			return 0, numbered(i, err)
		}
		bound[i] = b
	}

	var total int64
	err := s.session(ctx, func(conn *sql.Conn) error {
		tx, err := conn.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer func() { _ = tx.Rollback() }()
		for i, statement := range bound {
			n, err := s.dialect.exec(ctx, tx, statement)
			if err != nil {
				return numbered(i, err)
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
