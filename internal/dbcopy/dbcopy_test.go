package dbcopy_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/dbcopy"
	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/runner"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// open does not migrate.
func open(t *testing.T, address string) *db.DB {
	t.Helper()
	database, err := db.Open(t.Context(), address, db.Options{})
	must(t, err)
	t.Cleanup(func() { _ = database.Close() })
	return database
}

func exec(t *testing.T, address, statement string) {
	t.Helper()
	_, err := dbtest.Pool(t, address).Exec(statement)
	must(t, err)
}

// eachDirection gives test a migrated source, and the address of an empty database of the other engine.
func eachDirection(t *testing.T, test func(t *testing.T, source *db.DB, from, to string)) {
	t.Parallel()
	dbtest.EachAddress(t, func(t *testing.T, from string) {
		to := dbtest.SQLite(t)
		if strings.HasPrefix(from, "sqlite") {
			to = dbtest.MySQL(t)
		}
		test(t, dbtest.Open(t, from, db.Options{}), from, to)
	})
}

func quiet(dbcopy.Progress) {}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Fatalf("got %v, want an error with %q", err, part)
	}
}

// fill adds rows to a table, whose integers count from 1 and whose other values are awkward ones.
func fill(t *testing.T, database *db.DB, table db.Table, rows int) {
	t.Helper()
	var batch [][]db.Cell
	for n := 1; n <= rows; n++ {
		row := make([]db.Cell, len(table.Columns))
		for i, column := range table.Columns {
			switch {
			case column.Kind == db.TimeColumn:
				row[i].Number = time.Date(2020, 2, 29, 23, 59, 59, 999999000, time.UTC).UnixMicro()
			case column.Kind == db.BytesColumn:
				row[i].Data = fmt.Sprint("\xff\x00'", n)
			case column.Kind == db.TextColumn:
				row[i].Data = fmt.Sprint("🔔'\\?", n%1000)
			case column.Name == "id" || rows < 100:
				row[i].Number = int64(n)
			}
		}
		batch = append(batch, row)
		if len(batch) == 10_000 || n == rows {
			must(t, database.InsertRows(t.Context(), table, batch))
			batch = nil
		}
	}
}

func tableNamed(t *testing.T, database *db.DB, name string) db.Table {
	t.Helper()
	tables, err := database.Tables(t.Context())
	must(t, err)
	return tables[slices.IndexFunc(tables, func(table db.Table) bool { return table.Name == name })]
}

func contents(t *testing.T, database *db.DB) string {
	t.Helper()
	tables, err := database.Tables(t.Context())
	must(t, err)
	var lines []string
	for _, table := range tables {
		must(t, database.EachRow(t.Context(), table, func(row []db.Cell) error {
			lines = append(lines, fmt.Sprintf("%s %#v", table.Name, row))
			return nil
		}))
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func TestEveryTableArrivesWithItsNextID(t *testing.T) {
	eachDirection(t, func(t *testing.T, source *db.DB, from, to string) {
		tables, err := source.Tables(t.Context())
		must(t, err)
		for _, table := range tables {
			must(t, source.EmptyTable(t.Context(), table.Name))
			fill(t, source, table, 3)
		}
		exec(t, from, "DELETE FROM belfry_inbox WHERE id > 1")
		exec(t, from, "UPDATE belfry_inbox SET payload = NULL, label = ''")
		exec(t, from, "UPDATE belfry_job_ends SET result = CASE job_id WHEN 1 THEN NULL ELSE x'' END")
		before := contents(t, source)
		exec(t, from, "CREATE TABLE belfry_runs_backup (id INT)")
		target := dbtest.Open(t, to, db.Options{})
		exec(t, to, "CREATE TABLE orders AS SELECT 1 AS id")

		report, err := dbcopy.Copy(t.Context(), source, target, quiet)

		must(t, err)
		if report.Tables != len(tables) || report.Rows != int64(3*len(tables)-2) ||
			fmt.Sprint(report.LeftOut) != "[belfry_runs_backup]" {
			t.Errorf("the report is %+v", report)
		}
		if contents(t, target) != before || contents(t, source) != before {
			t.Errorf("the target has\n%s\nwant\n%s", contents(t, target), before)
		}
		exec(t, to, "INSERT INTO belfry_inbox (type) VALUES ('new')")
		var id int
		must(t, dbtest.Pool(t, to).QueryRow("SELECT id FROM belfry_inbox WHERE type = 'new'").Scan(&id))
		if id != 4 {
			t.Errorf("the next id is %d, want 4", id)
		}
	})
}

func TestRefusalsWriteNothing(t *testing.T) {
	eachDirection(t, func(t *testing.T, source *db.DB, _, to string) {
		target := open(t, to)
		_, err := dbcopy.Copy(t.Context(), source, source, quiet)
		wantError(t, err, "name another")
		_, err = dbcopy.Copy(t.Context(), target, source, quiet)
		wantError(t, err, "nothing to copy")

		n, err := node.Join(t.Context(), source, node.Options{Role: "serve", Timeout: time.Hour})
		must(t, err)
		_, err = dbcopy.Copy(t.Context(), source, target, quiet)
		wantError(t, err, n.Name+" (serve)")
		if tables, err := target.Tables(t.Context()); err != nil || len(tables) > 0 {
			t.Errorf("the target has %d tables: %v", len(tables), err)
		}
		must(t, n.Leave(t.Context()))

		_, err = target.Migrate(t.Context())
		must(t, err)
		exec(t, to, "INSERT INTO belfry_inbox (type) VALUES ('mail')")
		before := contents(t, target)
		_, err = dbcopy.Copy(t.Context(), source, target, quiet)
		wantError(t, err, "is not empty: belfry_inbox has rows")
		if _, err := target.Pending(t.Context()); err != nil || contents(t, target) != before {
			t.Errorf("the target has changed: %v", err)
		}
	})
}

func TestACopyThatWasCutOffOpensForNoNodeAndStartsAgain(t *testing.T) {
	eachDirection(t, func(t *testing.T, source *db.DB, from, to string) {
		fill(t, source, tableNamed(t, source, "belfry_runs"), 3)
		fill(t, source, tableNamed(t, source, "belfry_inbox"), 3)
		target := open(t, to)
		for _, c := range []struct {
			want      string
			meanwhile func(cancel func())
		}{
			{"context canceled", func(cancel func()) { cancel() }},
			{"a node has used", func(func()) {
				n, err := node.Join(t.Context(), source, node.Options{})
				must(t, err)
				must(t, n.Leave(t.Context()))
			}},
			{"belfry_inbox: it has changed", func(func()) { exec(t, from, "INSERT INTO belfry_inbox (type) VALUES ('late')") }},
			{"belfry_runs: the 3 rows in", func(func()) { exec(t, to, "UPDATE belfry_runs SET who = 'x' WHERE id = 2") }},
		} {
			ctx, cancel := context.WithCancel(t.Context())
			_, err := dbcopy.Copy(ctx, source, target, func(p dbcopy.Progress) {
				if p.Stage == dbcopy.Copying && p.Done == p.Total {
					_, err := dbcopy.Copy(ctx, source, open(t, to), quiet)
					wantError(t, err, "another copy")
					c.meanwhile(cancel)
				}
			})
			cancel()
			wantError(t, err, c.want)
			if _, openErr := runner.Open(t.Context(), runner.Options{Database: to}); !errors.Is(openErr, db.ErrUnfinishedCopy) {
				t.Fatalf("after %q, a node opens the target with %v", err, openErr)
			}
		}

		_, err := dbcopy.Copy(t.Context(), source, target, quiet)

		must(t, err)
		if pending, err := target.Pending(t.Context()); err != nil || pending != 0 || contents(t, target) != contents(t, source) {
			t.Errorf("the target differs, with %d migrations pending: %v", pending, err)
		}
	})
}

// It is not parallel, since it measures the heap.
func TestMemoryStaysFlatAndProgressShows(t *testing.T) {
	rows := 6000
	if dbtest.Full() {
		rows = 1_000_000
	}
	source := dbtest.Open(t, dbtest.SQLite(t), db.Options{})
	fill(t, source, tableNamed(t, source, "belfry_jobs"), rows)
	fill(t, source, tableNamed(t, source, "belfry_runs"), rows)
	for _, to := range []string{dbtest.MySQL(t), dbtest.SQLite(t)} {
		target := open(t, to)
		var peak uint64
		var last dbcopy.Progress
		began := time.Now()
		report, err := dbcopy.Copy(t.Context(), source, target, func(p dbcopy.Progress) {
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			peak = max(peak, memory.HeapInuse)
			if p.Stage == last.Stage && (p.Done <= last.Done || p.Done > last.Done+5000) {
				t.Errorf("progress went from %+v to %+v", last, p)
			}
			last = p
		})
		must(t, err)
		t.Logf("%d rows to %s in %s, with a heap of %d MiB at most",
			report.Rows, target.Address.Engine, time.Since(began), peak>>20)
		if report.Rows < int64(2*rows) || last.Stage != dbcopy.Verifying || last.Done != report.Rows || peak > 64<<20 {
			t.Errorf("the report is %+v, the last progress %+v, and the heap's peak %d", report, last, peak)
		}
		source = target
	}
}
