package source

import (
	"database/sql"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// Row is one row of a selection.
type Row struct {
	// ID is the first column: an integer, text, or bytes in lower-case hex, in up to 191 bytes.
	ID string

	// JSON is an object of all the columns, in their order. Numbers keep their
	// digits, times are spelled as in SQL, and bytes that are not UTF-8 become
	// {"base64": "…"}.
	JSON json.RawMessage

	// Exact has the columns that JSON cannot give back to the database as they
	// were: bytes, times and floats. It is nil if the row has none.
	Exact Values
}

const maxID = 191

// ErrBadID is about one row only: the selection goes on after it.
var ErrBadID = errors.New("a row cannot be used")

// A rowReader turns the rows of one result into Rows.
type rowReader struct {
	dialect dialect
	rows    *sql.Rows
	columns []column
	targets []any
	size    int // of the last row's JSON, as a guess at the next
}

type column struct {
	name    string
	key     []byte // the name as JSON
	numeric bool   // the driver may hand its numbers over as text
	date    bool
	bits    bool
	binary  bool // bytes from it may be a UUID
	value   any
	stored  any // what value was before the driver parsed it, where the dialect has asked for that
}

func newRowReader(d dialect, rows *sql.Rows, stored []int) (*rowReader, error) {
	types, err := rows.ColumnTypes()
	if err != nil {
		return nil, err
	}
	if len(types) == 0 {
		return nil, errors.New("the statement returns no columns; it must be a SELECT")
	}
	types = types[:len(types)-len(stored)]
	r := &rowReader{dialect: d, rows: rows, columns: make([]column, len(types))}
	seen := map[string]bool{}
	for i, t := range types {
		if seen[t.Name()] {
			return nil, fmt.Errorf("two columns are named %q; rename one with AS", t.Name())
		}
		seen[t.Name()] = true
		r.columns[i] = d.column(t)
		r.columns[i].name = t.Name()
		r.columns[i].key = appendString(nil, t.Name())
		r.targets = append(r.targets, &r.columns[i].value)
	}
	for _, i := range stored {
		r.targets = append(r.targets, &r.columns[i].stored)
	}
	return r, nil
}

func (r *rowReader) read() (Row, error) {
	if err := r.rows.Scan(r.targets...); err != nil {
		return Row{}, err
	}
	var row Row
	object := make([]byte, 0, r.size+8)
	separator := byte('{')
	for i := range r.columns {
		c := &r.columns[i]
		text, kind := c.text()
		value, isExact := r.dialect.exact(c)
		if i == 0 {
			row.ID = text
			if c.holdsBytes(text) {
				row.ID = hex.EncodeToString([]byte(text))
				value = c.value
				isExact = true
			}
			if err := checkID(row.ID, kind); err != nil {
				return Row{}, fmt.Errorf("%w: the first column, %q, is the item id, but it %w", ErrBadID, c.name, err)
			}
		}
		if isExact {
			if row.Exact == nil {
				row.Exact = Values{}
			}
			row.Exact[c.name] = value
		}
		object = append(object, separator)
		object = append(object, c.key...)
		object = append(object, ':')
		object = appendValue(object, text, kind)
		separator = ','
	}
	r.size = len(object)
	object = append(object, '}')
	row.JSON = object
	return row, nil
}

type valueKind int

const (
	null valueKind = iota
	number
	str
)

// text spells the value that was scanned last.
func (c *column) text() (string, valueKind) {
	switch v := c.value.(type) {
	case nil:
		return "", null
	case int64:
		return strconv.FormatInt(v, 10), number
	case uint64:
		return strconv.FormatUint(v, 10), number
	case float32:
		return floatText(float64(v), 32)
	case float64:
		return floatText(v, 64)
	case time.Time:
		return timeText(v, c.date)
	case string:
		return v, str
	case []byte:
		return c.bytesText(v)
	default:
		return fmt.Sprint(v), str
	}
}

func (c *column) bytesText(b []byte) (string, valueKind) {
	switch {
	case c.bits:
		var n uint64
		for _, octet := range b {
			n = n<<8 | uint64(octet)
		}
		return strconv.FormatUint(n, 10), number
	case c.numeric:
		// ZEROFILL pads with zeros, which JSON forbids.
		digits := strings.TrimLeft(string(b), "0")
		if digits == "" || digits[0] == '.' {
			digits = "0" + digits
		}
		return digits, number
	}
	return string(b), str
}

func floatText(f float64, bits int) (string, valueKind) {
	if math.IsInf(f, 0) || math.IsNaN(f) {
		return "", null
	}
	if size := math.Abs(f); size != 0 && (size < 1e-6 || size >= 1e21) {
		return strconv.FormatFloat(f, 'e', -1, bits), number
	}
	return strconv.FormatFloat(f, 'f', -1, bits), number
}

// timeText adds no zone to a time that was stored without one.
func timeText(t time.Time, date bool) (string, valueKind) {
	const layout = time.DateTime + ".999999999"
	switch _, offset := t.Zone(); {
	case t.IsZero(): // MySQL's 0000-00-00
		return "", null
	case offset != 0:
		return t.Format(layout + "-07:00"), str
	case date && t.Equal(t.Truncate(24*time.Hour)):
		return t.Format(time.DateOnly), str
	}
	return t.Format(layout), str
}

// holdsBytes reports whether the value that was scanned last, spelled as text, is not text.
// A UUID can be valid UTF-8 by chance, but never ASCII, since its ninth byte has the high bit set.
func (c *column) holdsBytes(text string) bool {
	const uuidSize = 16
	_, isBytes := c.value.([]byte)
	isUUID := isBytes && c.binary && len(text) == uuidSize && utf8.RuneCountInString(text) < uuidSize
	return isUUID || !utf8.ValidString(text) || strings.ContainsRune(text, 0)
}

func checkID(text string, kind valueKind) error {
	switch {
	case kind == null:
		return errors.New("is NULL")
	case kind == number && strings.ContainsAny(text, ".e"):
		return fmt.Errorf("is %s, neither an integer nor a string", text)
	case len(text) > maxID:
		return fmt.Errorf("has %d bytes, over the limit of %d", len(text), maxID)
	}
	return nil
}

func appendValue(b []byte, text string, kind valueKind) []byte {
	switch {
	case kind == null:
		return append(b, "null"...)
	case kind == number:
		return append(b, text...)
	case utf8.ValidString(text):
		return appendString(b, text)
	}
	b = append(b, `{"base64":"`...)
	return append(base64.StdEncoding.AppendEncode(b, []byte(text)), `"}`...)
}

func appendString(b []byte, s string) []byte {
	quoted, _ := json.Marshal(s) // a string always encodes
	return append(b, quoted...)
}
