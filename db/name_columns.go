package db

import (
	"context"
	"fmt"
	"strings"
)

// NameColumn is a column that holds the name of a task or a job type. All its fields are constants of the program.
type NameColumn struct {
	Table, Column string
	// Kind, if set, limits it to the rows whose column kind has this value.
	Kind string
}

func (c NameColumn) where() string {
	if c.Kind == "" {
		return c.Column + " = ?"
	}
	return fmt.Sprintf("kind = '%s' AND %s = ?", c.Kind, c.Column)
}

// RenameRows gives the rows of one name another.
func (q *Queries) RenameRows(ctx context.Context, c NameColumn, from, to string) error {
	_, err := q.db.ExecContext(ctx, fmt.Sprintf("UPDATE %s SET %s = ? WHERE %s", c.Table, c.Column, c.where()), to, from)
	return err
}

// DeleteRowsOf deletes the rows of a name.
func (q *Queries) DeleteRowsOf(ctx context.Context, c NameColumn, name string) error {
	_, err := q.db.ExecContext(ctx, fmt.Sprintf("DELETE FROM %s WHERE %s", c.Table, c.where()), name)
	return err
}

// DeleteTwinRows deletes those rows of a name for which the other name has a row with the same values in key.
// With no key, any row of the other name counts.
func (q *Queries) DeleteTwinRows(ctx context.Context, c NameColumn, key []string, name, other string) error {
	columns := "1"
	if len(key) > 0 {
		columns = strings.Join(key, ", ")
	}
	// MySQL deletes from a table that it reads only by way of a copy, which DISTINCT makes.
	const statement = "DELETE FROM %[1]s WHERE %[2]s AND (%[3]s) IN " +
		"(SELECT * FROM (SELECT DISTINCT %[3]s FROM %[1]s WHERE %[2]s) twins)"
	_, err := q.db.ExecContext(ctx, fmt.Sprintf(statement, c.Table, c.where(), columns), name, other)
	return err
}

// RenameInLists replaces a name in a column whose values are names with spaces between them.
func (q *Queries) RenameInLists(ctx context.Context, c NameColumn, from, to string) error {
	const statement = "UPDATE %[1]s SET %[2]s = TRIM(REPLACE(CONCAT(' ', %[2]s, ' '), ?, ?)) " +
		"WHERE INSTR(CONCAT(' ', %[2]s, ' '), ?) > 0"
	_, err := q.db.ExecContext(ctx, fmt.Sprintf(statement, c.Table, c.Column), " "+from+" ", " "+to+" ", " "+from+" ")
	return err
}
