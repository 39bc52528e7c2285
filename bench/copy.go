package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"
)

// copiesAtOnce keeps a statement short enough for the node's heartbeat to get between two.
const copiesAtOnce = 50

// columns gives an expression for each column that differs in a copy. In it, n numbers the copy.
type columns map[string]string

func shifted(column string) string { return fmt.Sprintf("%s + n * %d", column, seed) }

// copyRows multiplies the rows of a table that meet a condition.
func (s *shop) copyRows(ctx context.Context, times int, table, where string, changed columns) error {
	if err := s.exec(ctx, "CREATE TABLE originals AS SELECT * FROM "+table+" WHERE "+where); err != nil {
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
	for first := 1; first < times; first += copiesAtOnce {
		var numbers []string
		for n := first; n < min(first+copiesAtOnce, times); n++ {
			numbers = append(numbers, fmt.Sprintf("SELECT %d AS n", n))
		}
		err := s.exec(ctx, fmt.Sprintf("INSERT INTO %s SELECT %s FROM (%s) copies CROSS JOIN originals ORDER BY n",
			table, strings.Join(values, ", "), strings.Join(numbers, " UNION ALL ")))
		if err != nil {
			return err
		}
	}
	return s.exec(ctx, "DROP TABLE originals")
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
