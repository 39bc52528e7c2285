package db

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"slices"
	"testing"
)

func openNumbers(t *testing.T) *sql.Conn {
	t.Helper()
	pool, err := Address{Path: filepath.Join(t.TempDir(), "numbers.db")}.openKeeping("")
	if err != nil {
		t.Fatal(err)
	}
	conn, err := pool.Conn(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = conn.Close()
		_ = pool.Close()
	})
	if _, err := conn.ExecContext(t.Context(), "CREATE TABLE n (n INTEGER PRIMARY KEY); INSERT INTO n VALUES (1), (2), (3)"); err != nil {
		t.Fatal(err)
	}
	return conn
}

func TestAKeptQueryRunsAgainWhileItsRowsAreOpen(t *testing.T) {
	const from = "-- name: From\nSELECT n FROM n WHERE n >= ? ORDER BY n"
	conn := openNumbers(t)
	for range 2 {
		var seen []int
		var n int
		err := New(conn).eachRow(t.Context(), from, []any{1}, []any{&n}, func() {
			var inner int
			if err := conn.QueryRowContext(t.Context(), from, 3).Scan(&inner); err != nil {
				t.Error(err)
			}
			seen = append(seen, n, inner)
		})
		if want := []int{1, 3, 2, 3, 3, 3}; err != nil || !slices.Equal(seen, want) {
			t.Errorf("read %v (%v), want %v", seen, err, want)
		}
	}
}

func TestAKeptStatementWorksAfterItHasFailed(t *testing.T) {
	const insert = "-- name: Insert\nINSERT INTO n VALUES (?)"
	conn := openNumbers(t)
	if _, err := conn.ExecContext(t.Context(), insert, 3); !IsDuplicate(err) {
		t.Errorf("a second 3 gave %v", err)
	}
	if _, err := conn.ExecContext(t.Context(), insert, 4); err != nil {
		t.Errorf("a first 4 gave %v", err)
	}
}

func TestOnlySoManyStatementsAreKept(t *testing.T) {
	conn := openNumbers(t)
	most := 0
	for i := range 3 * keptStatements {
		if _, err := conn.ExecContext(t.Context(), fmt.Sprint("-- name: Delete\nDELETE FROM n WHERE n = ", i)); err != nil {
			t.Fatal(err)
		}
		_ = conn.Raw(func(raw any) error {
			most = max(most, len(raw.(*keepingConn).kept))
			return nil
		})
	}
	if most != keptStatements {
		t.Errorf("up to %d were kept, want %d", most, keptStatements)
	}
}
