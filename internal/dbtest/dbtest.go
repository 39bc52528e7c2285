// Package dbtest gives each test a database of its own on each engine.
package dbtest

import (
	"crypto/rand"
	"database/sql"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/belfry-cron/belfry/db"
)

// EachAddress runs test in parallel on an empty SQLite and an empty MySQL database.
func EachAddress(t *testing.T, test func(t *testing.T, address string)) {
	t.Helper()
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		test(t, SQLite(t))
	})
	t.Run("mysql", func(t *testing.T) {
		t.Parallel()
		test(t, MySQL(t))
	})
}

// EachEngine is EachAddress with the database open and migrated.
func EachEngine(t *testing.T, test func(t *testing.T, database *db.DB)) {
	t.Helper()
	EachAddress(t, func(t *testing.T, address string) {
		Preload(t, address)
		test(t, Open(t, address, db.Options{}))
	})
}

// Open opens and migrates a database until the test ends.
func Open(t testing.TB, address string, options db.Options) *db.DB {
	t.Helper()
	database, err := db.Open(t.Context(), address, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = database.Close() })
	if _, err := database.Migrate(t.Context()); err != nil {
		t.Fatal(err)
	}
	return database
}

// SQLite returns the address of a file that does not exist yet.
func SQLite(t testing.TB) string {
	return "sqlite:" + filepath.Join(t.TempDir(), "belfry.db")
}

// MySQL returns the address of a new database on the server that
// BELFRY_TEST_MYSQL names, and drops it when the test ends.
func MySQL(t testing.TB) string {
	t.Helper()
	SkipIfShort(t)
	server := os.Getenv("BELFRY_TEST_MYSQL")
	if server == "" {
		Skip(t, "no MySQL server: run `make test`, or set BELFRY_TEST_MYSQL=mysql://user:password@host:3306/")
	}
	address, err := url.Parse(server)
	if err != nil {
		t.Fatalf("BELFRY_TEST_MYSQL: %v", err)
	}
	address.Path = "/information_schema"
	admin := Pool(t, address.String())
	name := "belfry_test_" + strings.ToLower(rand.Text()[:12])
	if _, err := admin.Exec("CREATE DATABASE " + name + " CHARACTER SET utf8mb4"); err != nil {
		t.Fatalf("BELFRY_TEST_MYSQL: %v", err)
	}
	t.Cleanup(func() {
		if _, err := admin.Exec("DROP DATABASE " + name); err != nil {
			t.Error(err)
		}
	})
	address.Path = "/" + name
	return address.String()
}

// Pool connects to an existing database as an application would, until the test ends.
func Pool(t testing.TB, address string) *sql.DB {
	t.Helper()
	parsed, err := db.ParseAddress(address)
	if err != nil {
		t.Fatal(err)
	}
	pool, err := parsed.Pool()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = pool.Close() })
	return pool
}

// Full reports whether a large test is to take its full size, as it does under make test-full.
func Full() bool { return os.Getenv("BELFRY_TEST_FULL") == "1" }

// SkipIfShort leaves a test that needs a server or a browser, or that is slow, out of go test -short.
func SkipIfShort(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("not among the short tests")
	}
}

// Skip skips a test for want of a tool. Under CI it fails instead, except with -short, which installs nothing.
func Skip(t testing.TB, why string) {
	t.Helper()
	if os.Getenv("CI") != "" && !testing.Short() {
		t.Fatal(why)
	}
	t.Skip(why)
}
