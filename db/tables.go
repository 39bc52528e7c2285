package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// ColumnKind is how a column's values are read and written, whatever an engine calls its type.
type ColumnKind int

// The kinds.
const (
	IntegerColumn ColumnKind = iota
	TextColumn
	BytesColumn
	TimeColumn
)

// Column is a column as the schema describes it.
type Column struct {
	Name string
	Kind ColumnKind
}

// Table is one of Belfry's tables.
type Table struct {
	Name    string
	Columns []Column
}

// Tables reads from the schema, by name, the tables that start with belfry_, except the one that counts migrations.
func (d *DB) Tables(ctx context.Context) ([]Table, error) {
	query := `SELECT t.name, c.name, c.type FROM sqlite_schema t JOIN pragma_table_info(t.name) c
		WHERE t.type = 'table' AND t.name LIKE 'belfry!_%' ESCAPE '!' ORDER BY t.name, c.cid`
	if d.Address.Engine == MySQL {
		query = `SELECT table_name, column_name, data_type FROM information_schema.columns
			WHERE table_schema = DATABASE() AND table_name LIKE 'belfry!_%' ESCAPE '!' ORDER BY table_name, ordinal_position`
	}
	rows, err := d.reader.QueryContext(ctx, query)
	if err != nil {
		return nil, fmt.Errorf("list the tables of %s: %w", d.Address, err)
	}
	defer func() { _ = rows.Close() }()
	var tables []Table
	for rows.Next() {
		var table, column, declared string
		if err := rows.Scan(&table, &column, &declared); err != nil {
			return nil, err
		}
		if table == versionTable {
			continue
		}
		if len(tables) == 0 || tables[len(tables)-1].Name != table {
			tables = append(tables, Table{Name: table})
		}
		last := &tables[len(tables)-1]
		last.Columns = append(last.Columns, Column{Name: column, Kind: kindOf(declared)})
	}
	return tables, rows.Err()
}

func kindOf(declared string) ColumnKind {
	has := func(part string) bool { return strings.Contains(strings.ToLower(declared), part) }
	switch {
	case has("int"), has("bool"):
		return IntegerColumn
	case has("datetime"):
		return TimeColumn
	case has("blob"), has("binary"):
		return BytesColumn
	default:
		return TextColumn
	}
}

func quoteName(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// CountRows takes as long as it needs.
func (d *DB) CountRows(ctx context.Context, table string) (n int64, err error) {
	err = d.noTimeout.QueryRowContext(ctx, "SELECT COUNT(*) FROM "+quoteName(table)).Scan(&n)
	return n, err
}

// EmptyTable deletes every row.
func (d *DB) EmptyTable(ctx context.Context, table string) error {
	for {
		result, err := d.ExecContext(ctx, "DELETE FROM "+quoteName(table)+" /*! LIMIT 20000 */")
		if err != nil {
			return err
		}
		if deleted, err := result.RowsAffected(); err != nil || deleted == 0 {
			return err
		}
	}
}

var autoIncrement = regexp.MustCompile(`(?m)^\).* AUTO_INCREMENT=(\d+)`)

// NextID is the id that a table gives out next. It is 1 for a table that has given out none.
func (d *DB) NextID(ctx context.Context, table string) (int64, error) {
	if d.Address.Engine == SQLite {
		var last int64
		err := d.reader.QueryRowContext(ctx, "SELECT seq FROM sqlite_sequence WHERE name = ?", table).Scan(&last)
		if errors.Is(err, sql.ErrNoRows) {
			return 1, nil
		}
		return last + 1, err
	}
	// MySQL answers from a day-old cache when information_schema is asked.
	var name, definition string
	if err := d.reader.QueryRowContext(ctx, "SHOW CREATE TABLE "+quoteName(table)).Scan(&name, &definition); err != nil {
		return 0, err
	}
	match := autoIncrement.FindStringSubmatch(definition)
	if match == nil {
		return 1, nil
	}
	return strconv.ParseInt(match[1], 10, 64)
}

// SetNextID makes a table go on with this id, which is above those that it holds.
func (d *DB) SetNextID(ctx context.Context, table string, id int64) error {
	if d.Address.Engine == MySQL {
		_, err := d.noTimeout.ExecContext(ctx, fmt.Sprintf("ALTER TABLE %s AUTO_INCREMENT = %d", quoteName(table), id))
		return err
	}
	return d.Tx(ctx, func(tx *Tx) error {
		if _, err := tx.db.ExecContext(ctx, "DELETE FROM sqlite_sequence WHERE name = ?", table); err != nil {
			return err
		}
		_, err := tx.db.ExecContext(ctx, "INSERT INTO sqlite_sequence (name, seq) VALUES (?, ?)", table, id-1)
		return err
	})
}
