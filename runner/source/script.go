package source

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
)

// A script is one try at the statements of an action. It follows which of them
// are committed, so that an error can say what stayed done.
type script struct {
	dialect       dialect
	statements    []boundStatement
	inTransaction bool

	affected int64
	// uncommitted and committed name the statements that have run.
	uncommitted, committed []string
	// open is set while a statement would not commit at once, and manual while autocommit is off.
	open, manual bool
	// partialRollback is set if a table without transactions kept its changes.
	partialRollback bool
}

func newScript(d dialect, statements []boundStatement, inTransaction bool) *script {
	return &script{dialect: d, statements: statements, inTransaction: inTransaction, open: inTransaction}
}

func (s *script) run(ctx context.Context, conn *sql.Conn) error {
	run := s.runOneByOne
	if s.inTransaction {
		run = s.runInTransaction
	}
	err := run(ctx, conn)
	if err == nil {
		return nil
	}
	if len(s.committed) > 0 {
		err = fmt.Errorf("%w; this stayed done: %s", err, strings.Join(s.committed, ", "))
	}
	if s.partialRollback {
		err = fmt.Errorf("%w; changes to a table without transactions, such as MyISAM, stayed done", err)
	}
	return err
}

// canRepeat reports that a failed try has left nothing behind.
func (s *script) canRepeat() bool { return len(s.committed) == 0 && !s.partialRollback }

func (s *script) runInTransaction(ctx context.Context, conn *sql.Conn) error {
	tx, err := conn.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := s.runStatements(ctx, tx); err != nil {
		s.partialRollback = tx.Rollback() == nil && s.dialect.rollbackWasPartial(ctx, conn)
		return err
	}
	return tx.Commit()
}

func (s *script) runOneByOne(ctx context.Context, conn *sql.Conn) error {
	if err := s.runStatements(ctx, conn); err != nil {
		return err
	}
	// Closing the connection would undo the work of a BEGIN that has no COMMIT.
	return s.dialect.commitOpen(ctx, conn)
}

func (s *script) runStatements(ctx context.Context, on executor) error {
	for i, statement := range s.statements {
		n, err := s.dialect.exec(ctx, on, statement)
		if err != nil {
			return numbered(s.failed(statement, err), i, len(s.statements))
		}
		s.affected += n
		s.succeeded(statement, i)
	}
	return nil
}

func (s *script) failed(statement boundStatement, err error) error {
	if statement.needsNoTransaction && s.inTransaction {
		return fmt.Errorf("%w; set `transaction: false` to run the statements one by one", err)
	}
	if statement.effect == commits && s.dialect.committedBefore(err) {
		s.commit()
	}
	return err
}

// leavesNothing has the verbs of statements that are not worth naming as done.
var leavesNothing = []string{"SELECT", "SET", "BEGIN", "START", "COMMIT", "END", "ROLLBACK", "SAVEPOINT", "LOCK", "UNLOCK"}

func (s *script) succeeded(statement boundStatement, index int) {
	if !slices.Contains(leavesNothing, statement.verb) {
		s.uncommitted = append(s.uncommitted, fmt.Sprintf("%s (statement %d)", statement.verb, index+1))
	}
	switch statement.effect {
	case noEffect:
	case commits:
		s.commit()
		s.open = s.manual
	case begins:
		s.commit()
		s.open = true
	case rollsBack:
		s.uncommitted = nil
		s.open = s.manual
	case autocommitOff:
		s.manual = true
		s.open = true
	case autocommitOn:
		s.open = s.open && !s.manual
		s.manual = false
	}
	if !s.open {
		s.commit()
	}
}

func (s *script) commit() {
	s.committed = append(s.committed, s.uncommitted...)
	s.uncommitted = nil
}
