package source

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"modernc.org/sqlite"
)

// parsedTypes are the declared types whose text the driver always turns into a
// time.Time, from which the stored spelling cannot be had back.
var parsedTypes = []string{"DATE", "DATETIME", "TIMESTAMP"}

// query selects each such column a second time as +column, which has the same value and no declared type.
func (sqliteDialect) query(ctx context.Context, conn *sql.Conn, s boundStatement) (*sql.Rows, []int, error) {
	// A connection learns that another has changed a table only when it runs a statement.
	if _, err := conn.ExecContext(ctx, "SELECT 1 FROM sqlite_schema LIMIT 1"); err != nil {
		return nil, nil, err
	}
	var inner, outer, copies []string
	var stored []int
	for i, c := range subqueryColumns(conn, s) {
		name := fmt.Sprint("c", i)
		inner = append(inner, name)
		outer = append(outer, name+` AS "`+strings.ReplaceAll(c.Name, `"`, `""`)+`"`)
		if slices.Contains(parsedTypes, strings.ToUpper(c.DeclType)) {
			copies = append(copies, "+"+name)
			stored = append(stored, i)
		}
	}
	text := s.text
	if len(stored) > 0 {
		text = fmt.Sprintf("WITH belfry_selection(%s) AS (%s\n) SELECT %s FROM belfry_selection",
			strings.Join(inner, ", "), text, strings.Join(slices.Concat(outer, copies), ", "))
	}
	rows, err := conn.QueryContext(ctx, text, s.args...)
	return rows, stored, err
}

// subqueryColumns describes a statement's columns without running it. It returns
// none for a statement that cannot be a subquery, which includes a faulty one.
func subqueryColumns(conn *sql.Conn, s boundStatement) (columns []sqlite.ColumnInfo) {
	if !s.isSelect {
		return nil
	}
	_ = conn.Raw(func(driverConn any) error {
		describer := driverConn.(interface {
			ColumnInfo(query string) ([]sqlite.ColumnInfo, error)
		})
		columns, _ = describer.ColumnInfo(s.text) // running it reports the error
		return nil
	})
	return columns
}
