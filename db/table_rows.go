package db

import (
	"context"
	"database/sql"
	"slices"
	"strings"
	"time"
)

// rowsPerInsert is small because SQLite's driver takes quadratic time to bind a statement's values.
const rowsPerInsert = 100

// Cell is one value of a row, the same on both engines. Its column's kind says which field holds it.
type Cell struct {
	Null bool
	// Number is an integer, or a time in microseconds since 1970.
	Number int64
	// Data is text or bytes.
	Data string
}

// cellScanner reads a column into a Cell.
type cellScanner struct {
	kind ColumnKind
	cell Cell
}

func (s *cellScanner) Scan(value any) error {
	switch s.kind {
	case IntegerColumn:
		var number sql.NullInt64
		err := number.Scan(value)
		s.cell = Cell{Null: !number.Valid, Number: number.Int64}
		return err
	case TimeColumn:
		var at sql.NullTime
		err := at.Scan(value)
		s.cell = Cell{Null: !at.Valid, Number: at.Time.UnixMicro()}
		return err
	default:
		var text sql.NullString
		err := text.Scan(value)
		s.cell = Cell{Null: !text.Valid, Data: text.String}
		return err
	}
}

func (t Table) columnList() string {
	names := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		names[i] = quoteName(column.Name)
	}
	return strings.Join(names, ", ")
}

// EachRow streams the table's rows, in no certain order. visit may keep them.
func (d *DB) EachRow(ctx context.Context, table Table, visit func([]Cell) error) error {
	rows, err := d.reader.QueryContext(ctx, "SELECT "+table.columnList()+" FROM "+quoteName(table.Name))
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	scanners := make([]cellScanner, len(table.Columns))
	targets := make([]any, len(scanners))
	for i, column := range table.Columns {
		scanners[i].kind = column.Kind
		targets[i] = &scanners[i]
	}
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		row := make([]Cell, len(scanners))
		for i, s := range scanners {
			row[i] = s.cell
		}
		if err := visit(row); err != nil {
			return err
		}
	}
	return rows.Err()
}

// InsertRows adds rows that EachRow has read, all or none.
func (d *DB) InsertRows(ctx context.Context, table Table, rows [][]Cell) error {
	into := quoteName(table.Name) + " (" + table.columnList() + ")"
	write := func(v *values, row []Cell) {
		for i, cell := range row {
			v.cell(table.Columns[i].Kind, cell)
		}
	}
	return d.Tx(ctx, func(tx *Tx) error {
		for some := range slices.Chunk(rows, rowsPerInsert) {
			if err := insertAll(ctx, tx.Queries, into, some, write); err != nil {
				return err
			}
		}
		return nil
	})
}

func (v *values) cell(kind ColumnKind, cell Cell) {
	switch {
	case cell.Null:
		v.text = append(v.text, "NULL,"...)
	case kind == IntegerColumn:
		v.int(cell.Number)
	case kind == TimeColumn:
		v.time(time.UnixMicro(cell.Number).UTC())
	case kind == BytesColumn:
		v.blob([]byte(cell.Data))
	default:
		v.string(cell.Data)
	}
}
