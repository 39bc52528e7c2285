package source

import (
	"context"
	"database/sql"
	"fmt"
)

// Advice returns a sentence for each setting of the source that may not do what its owner expects.
func (s *Source) Advice(ctx context.Context) (sentences []string, err error) {
	err = s.session(ctx, false, func(conn *sql.Conn) error {
		sentences, err = s.dialect.advice(ctx, conn)
		return err
	})
	return sentences, err
}

// TransactionAdvice returns a sentence on the first of the statements that does
// not fit in the transaction of [Source.Exec], or nothing. It does not connect.
//
// Deprecated: This is wiring for `belfry check`, and of no use to other programs.
func (s *Source) TransactionAdvice(texts []string) string {
	statements, err := s.splitAll(texts)
	if err != nil {
		return "" // Exec reports it
	}
	for i, statement := range statements {
		t := s.dialect.classify(statement.words())
		switch {
		case t.needsNoTransaction:
			return fmt.Sprintf("%s (statement %d) does not work inside a transaction; set `transaction: false`.", t.verb, i+1)
		case (t.effect == commits || t.effect == begins) && len(statements) > 1:
			return fmt.Sprintf("%s (statement %d) commits by itself, so an error does not roll the whole list back; "+
				"set `transaction: false` if that is meant, or else run it in an action of its own.", t.verb, i+1)
		}
	}
	return ""
}
