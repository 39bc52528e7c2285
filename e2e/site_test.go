package e2e

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// A site is one installation of Belfry: a folder with a belfry.yaml, and a
// database. Any number of nodes and commands can work on it.
type site struct {
	t   *testing.T
	dir string
	env []string

	cronToken, apiToken, password string

	// newDatabase returns the address of an empty database on the site's engine.
	newDatabase func() string
	database    string
}

// eachEngine runs the test in parallel on a SQLite site and on a MySQL site.
func eachEngine(t *testing.T, test func(*testing.T, *site)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		test(t, newSite(t, func() string { return dbtest.SQLite(t) }))
	})
	t.Run("mysql", func(t *testing.T) {
		t.Parallel()
		test(t, newSite(t, func() string { return dbtest.MySQL(t) }))
	})
}

func newSite(t *testing.T, newDatabase func() string) *site {
	s := &site{
		t:           t,
		dir:         t.TempDir(),
		cronToken:   "cron-token-for-the-tests",
		apiToken:    "api-token-for-the-tests",
		password:    "password-for-the-tests",
		newDatabase: newDatabase,
		database:    newDatabase(),
	}
	s.env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "BELFRY_") })
	s.setenv("BELFRY_LISTEN", "127.0.0.1:0")
	return s
}

func (s *site) setenv(name, value string) { s.env = append(s.env, name+"="+value) }

// configure writes belfry.yaml: the given text, then the tokens.
func (s *site) configure(yaml string) {
	s.t.Helper()
	s.setenv("BELFRY_ADMIN_PASSWORD", s.password)
	s.write("belfry.yaml", yaml+"\ncron_token: "+s.cronToken+"\napi_token: "+s.apiToken+"\n")
}

func (s *site) path(name string) string { return filepath.Join(s.dir, name) }

func (s *site) write(name, text string) {
	s.t.Helper()
	check(s.t, os.WriteFile(s.path(name), []byte(text), 0o600))
}

// edit replaces a text wherever it is in a file.
func (s *site) edit(name, old, replacement string) {
	s.t.Helper()
	text := strings.Join(s.lines(name), "\n") + "\n"
	wantText(s.t, name, text, old)
	s.write(name, strings.ReplaceAll(text, old, replacement))
}

// lines returns what commands have written to a file so far.
func (s *site) lines(name string) []string {
	s.t.Helper()
	text, err := os.ReadFile(s.path(name))
	if !errors.Is(err, fs.ErrNotExist) {
		check(s.t, err)
	}
	lines := strings.Split(string(text), "\n")
	return lines[:len(lines)-1]
}

func (s *site) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, binary, args...)
	cmd.Dir = s.dir
	cmd.Env = append(slices.Clone(s.env), "BELFRY_DATABASE="+s.database)
	return cmd
}

// An exit is how a command ended.
type exit struct {
	code           int
	stdout, stderr string
}

// belfry runs a command to its end. Any goroutine may call it.
func (s *site) belfry(args ...string) exit {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), patience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := s.command(ctx, args...)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	if err := cmd.Run(); err != nil && cmd.ProcessState.ExitCode() < 0 {
		s.t.Errorf("belfry %s did not exit by itself: %v", strings.Join(args, " "), err)
	}
	return exit{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// want checks the exit code, and that the command said each of the parts.
func (e exit) want(t *testing.T, code int, parts ...string) {
	t.Helper()
	if e.code != code {
		t.Errorf("belfry exited with %d, want %d:\n%s%s", e.code, code, e.stdout, e.stderr)
	}
	wantText(t, "what belfry said", e.stdout+e.stderr, parts...)
}

// A shop is a database as its own application sees it.
type shop struct {
	t    *testing.T
	pool *sql.DB
}

// newShop makes the database that belfry.yaml can name as ${SHOP}.
func (s *site) newShop(statements ...string) shop {
	s.t.Helper()
	address := s.newDatabase()
	if file, ok := strings.CutPrefix(address, "sqlite:"); ok {
		check(s.t, os.WriteFile(file, nil, 0o600)) // Belfry never creates a source
	}
	s.setenv("SHOP", address)
	shop := openShop(s.t, address)
	for _, statement := range statements {
		shop.exec(statement)
	}
	return shop
}

func openShop(t *testing.T, address string) shop {
	t.Helper()
	return shop{t, dbtest.Pool(t, address)}
}

func (s shop) exec(statement string, args ...any) {
	s.t.Helper()
	_, err := s.pool.Exec(statement, args...)
	check(s.t, err)
}

// column returns the values of a query that selects one column.
func (s shop) column(query string, args ...any) []string {
	s.t.Helper()
	rows, err := s.pool.Query(query, args...)
	check(s.t, err)
	defer rows.Close()
	var values []string
	for rows.Next() {
		var value string
		check(s.t, rows.Scan(&value))
		values = append(values, value)
	}
	check(s.t, rows.Err())
	return values
}

// wantSet compares two lists in any order.
func wantSet(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.SortSlices(strings.Compare)); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}
