package migrations_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

// releases names the folders of testdata that scripts/record-release wrote.
var releases = []string{"4540743"}

// A recording is a database that a release wrote, restored and not yet migrated.
type recording struct {
	t       *testing.T
	address string
	engine  string
	release string
	pool    *sql.DB
}

func eachRecording(t *testing.T, test func(*testing.T, recording)) {
	t.Parallel()
	for _, release := range releases {
		t.Run(release, func(t *testing.T) {
			dbtest.EachAddress(t, func(t *testing.T, address string) { test(t, restore(t, release, address)) })
		})
	}
}

func restore(t *testing.T, release, address string) recording {
	engine, path, _ := strings.Cut(address, ":")
	if engine == "sqlite" {
		must(t, os.WriteFile(path, nil, 0o600))
	}
	r := recording{t: t, address: address, engine: engine, release: release, pool: dbtest.Pool(t, address)}
	conn, err := r.pool.Conn(t.Context())
	must(t, err)
	defer conn.Close()
	for statement := range strings.SplitSeq(strings.TrimSpace(r.file("sql")), ";\n") {
		if _, err := conn.ExecContext(t.Context(), statement); err != nil {
			t.Fatalf("%s: %v", statement, err)
		}
	}
	return r
}

func (r recording) file(extension string) string {
	text, err := os.ReadFile(filepath.Join("testdata", r.release, r.engine+"."+extension))
	must(r.t, err)
	return string(text)
}

// killedAt is when the release's node was killed.
func (r recording) killedAt() time.Time {
	at, err := time.Parse(time.RFC3339, strings.TrimSpace(r.file("time")))
	must(r.t, err)
	return at
}

// tables names all but the table in which migrations are counted.
func (r recording) tables() []string {
	query := "SELECT name FROM sqlite_schema WHERE type = 'table' AND name LIKE 'belfry%'"
	if r.engine == "mysql" {
		query = "SHOW TABLES"
	}
	_, names := r.query(query)
	return slices.DeleteFunc(names, func(name string) bool { return name == "belfry_migrations" })
}

// query returns the columns' names, and each row as one text, sorted.
func (r recording) query(query string) (columns, lines []string) {
	rows, err := r.pool.Query(query)
	must(r.t, err)
	defer rows.Close()
	columns, err = rows.Columns()
	must(r.t, err)
	values := make([]sql.NullString, len(columns))
	targets := make([]any, len(columns))
	for i := range values {
		targets[i] = &values[i]
	}
	for rows.Next() {
		must(r.t, rows.Scan(targets...))
		var fields []string
		for _, value := range values {
			if !value.Valid {
				value.String = "NULL"
			}
			fields = append(fields, value.String)
		}
		lines = append(lines, strings.Join(fields, "|"))
	}
	must(r.t, rows.Err())
	slices.Sort(lines)
	return columns, lines
}

func selectFrom(table string, columns []string) string {
	return fmt.Sprintf("SELECT `%s` FROM %s", strings.Join(columns, "`, `"), table)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
