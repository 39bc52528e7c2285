package db_test

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/dbtest"
)

func TestParseAddress(t *testing.T) {
	for address, want := range map[string]string{
		"sqlite:belfry.db":                          "sqlite:belfry.db",
		"sqlite:///var/lib/belfry.db":               "sqlite:/var/lib/belfry.db",
		"MySQL://shop:hunter2@db/shop":              "mysql://shop@db:3306/shop",
		"mysql://shop:hunter2@x@[::1]:33/shop":      "mysql://shop@[::1]:33/shop",
		"mysql://shop:hunter2@/shop?socket=/run/my": "mysql://shop@/run/my/shop",
		"mysql://shop:hunter2@db":                   "names no database",
		"mysql://shop:hunter2#@db/shop":             "%23",
		"mysql://shop:12/hunter2@db/shop":           "%2F",
		"shop:hunter2@tcp(db)/shop":                 "not a database address",
		"sqlite::memory:":                           "needs a file",
	} {
		a, err := db.ParseAddress(address)
		var got string
		if err != nil {
			got = err.Error()
		} else {
			got = a.String()
		}
		if !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("%s gives %q, want %q and no password", address, got, want)
		}
	}
}

func TestSQLiteFileMayHaveAnyName(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a b?c#d%20é.db")
	database := dbtest.Open(t, "sqlite:"+path, db.Options{})
	if err := database.Close(); err != nil {
		t.Fatal(err)
	}
	if files, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "*")); !slices.Equal(files, []string{path, path + "-locks"}) {
		t.Errorf("made %q", files)
	}
}

func TestNodesThatStartTogetherMigrateOnce(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		applied := make([]int, 4)
		var nodes sync.WaitGroup
		for i := range applied {
			nodes.Go(func() {
				database, err := db.Open(t.Context(), address, db.Options{})
				if err == nil {
					applied[i], err = database.Migrate(t.Context())
					err = errors.Join(err, database.Close())
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
		nodes.Wait()
		slices.Sort(applied)
		if applied[2] != 0 || applied[3] == 0 {
			t.Errorf("migrations applied by each node: %v", applied)
		}
	})
}

func TestNewerSchemaIsRefused(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		database := dbtest.Open(t, address, db.Options{})
		const newer = "INSERT INTO belfry_migrations (version_id, is_applied) VALUES (9999, TRUE)"
		if _, err := dbtest.Pool(t, address).Exec(newer); err != nil {
			t.Fatal(err)
		}
		if _, err := database.Migrate(t.Context()); err == nil || !strings.Contains(err.Error(), "newer Belfry") {
			t.Errorf("got %v", err)
		}
	})
}

func TestBothEnginesHaveTheSameColumns(t *testing.T) {
	columns := func(address, query string) (names []string) {
		dbtest.Open(t, address, db.Options{})
		rows, err := dbtest.Pool(t, address).Query(query)
		if err != nil {
			t.Fatal(err)
		}
		defer func() { _ = rows.Close() }()
		for rows.Next() {
			var name string
			err = errors.Join(err, rows.Scan(&name))
			names = append(names, name)
		}
		err = errors.Join(err, rows.Err())
		if err != nil || len(names) == 0 {
			t.Fatal(names, err)
		}
		slices.Sort(names)
		return names
	}
	mysql := columns(dbtest.MySQL(t),
		"SELECT CONCAT(table_name, '.', column_name) FROM information_schema.columns WHERE table_schema = DATABASE()")
	sqlite := columns(dbtest.SQLite(t), `SELECT t.name || '.' || c.name FROM sqlite_schema t, pragma_table_info(t.name) c
		WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%'`)
	if diff := cmp.Diff(mysql, sqlite); diff != "" {
		t.Errorf("columns (-MySQL +SQLite):\n%s", diff)
	}
}
