package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"
)

// rowsAtOnce keeps a transaction short enough for the node's heartbeat to get between two.
const rowsAtOnce = 50_000

// columns gives an expression for each column that differs in a copy. In it, n numbers the copy.
type columns map[string]string

func shifted(column string) string { return fmt.Sprintf("%s + n * %d", column, seed) }

// copyRows multiplies the rows of a table that meet a condition.
func (s *shop) copyRows(ctx context.Context, times int, table, where string, changed columns) error {
	originals := "originals_of_" + table
	if err := s.exec(ctx, "CREATE TABLE "+originals+" AS SELECT * FROM "+table+" WHERE "+where); err != nil {
		return err
	}
	names, err := s.columnsOf(ctx, table)
	if err != nil {
		return err
	}
	values := make([]string, len(names))
	for i, name := range names {
		values[i] = cmp.Or(changed[name], name)
	}
	// A statement for each copy writes the rows in the order of their keys, with no sort.
	var statements []string
	for n := 1; n < times; n++ {
		statements = append(statements, fmt.Sprintf("INSERT INTO %s SELECT %s FROM (SELECT %d AS n) copies CROSS JOIN %s",
			table, strings.Join(values, ", "), n, originals))
	}
	for len(statements) > 0 {
		if statements, err = s.insertSome(ctx, statements); err != nil {
			return fmt.Errorf("copy the rows of %s: %w", table, err)
		}
	}
	return s.exec(ctx, "DROP TABLE "+originals)
}

// insertSome runs the first statements in one transaction, and returns the others.
func (s *shop) insertSome(ctx context.Context, statements []string) (rest []string, _ error) {
	tx, err := s.pool.BeginTx(ctx, nil)
	if err != nil {
		return nil, err
	}
	defer func() { _ = tx.Rollback() }()
	for rows := int64(0); rows < rowsAtOnce && len(statements) > 0; statements = statements[1:] {
		result, err := tx.ExecContext(ctx, statements[0])
		if err != nil {
			return nil, err
		}
		added, err := result.RowsAffected()
		if err != nil {
			return nil, err
		}
		rows += added
	}
	return statements, tx.Commit()
}

// fillAll does the fills side by side where the database has more than one writer.
func (s *shop) fillAll(fills ...func() error) error {
	var group errgroup.Group
	if s.isSQLite() {
		group.SetLimit(1)
	}
	for _, fill := range fills {
		group.Go(fill)
	}
	return group.Wait()
}

// asBytes is the SQL for a number as an item's id.
func (s *shop) asBytes(number string) string {
	if s.isSQLite() {
		return "CAST(" + number + " AS BLOB)"
	}
	return "CAST(" + number + " AS BINARY)"
}

func (s *shop) columnsOf(ctx context.Context, table string) ([]string, error) {
	rows, err := s.pool.QueryContext(ctx, "SELECT * FROM "+table+" LIMIT 0")
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	names, err := rows.Columns()
	return names, cmp.Or(err, rows.Err())
}

func (s *shop) exec(ctx context.Context, statements ...string) error {
	for _, statement := range statements {
		if _, err := s.pool.ExecContext(ctx, statement); err != nil {
			return fmt.Errorf("%.60s: %w", statement, err)
		}
	}
	return nil
}

func (s *shop) isSQLite() bool { return strings.HasPrefix(s.address, "sqlite:") }
