package source_test

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/runner/source"
)

func open(t *testing.T, address string, setup ...string) *source.Source {
	t.Helper()
	if path, ok := strings.CutPrefix(address, "sqlite:"); ok {
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	s, err := source.Open("shop", address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	if _, err := s.Exec(t.Context(), setup, nil); err != nil {
		t.Fatal(err)
	}
	return s
}

// collect returns "id json" for each row.
func collect(ctx context.Context, s *source.Source, query string, values source.Values) (rows []string, _ error) {
	for row, err := range s.Select(ctx, query, values) {
		if err != nil {
			return rows, err
		}
		rows = append(rows, row.ID+" "+string(row.JSON))
	}
	return rows, nil
}

func wantRows(t *testing.T, s *source.Source, query string, values source.Values, want ...string) {
	t.Helper()
	got, err := collect(t.Context(), s, query, values)
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%s: %v (-want +got):\n%s", query, err, diff)
	}
}

func TestRowsBecomeJSON(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		s := open(t, address,
			`CREATE TABLE o (id BIGINT, zip VARCHAR(9), total DECIMAL(9,2), rate DOUBLE, due DATETIME, day DATE, raw BLOB)`,
			`INSERT INTO o VALUES (9007199254740993, '007', 19.95, 0.1, '2026-03-01 10:20:30', '2026-03-01', x'ff00'),
			                      (2, 'á"', NULL, NULL, NULL, NULL, x'6869')`)
		want := []string{
			`2 {"id":2,"zip":"á\"","total":null,"rate":null,"due":null,"day":null,"raw":"hi"}`,
			`9007199254740993 {"id":9007199254740993,"zip":"007","total":19.95,"rate":0.1,` +
				`"due":"2026-03-01 10:20:30","day":"2026-03-01","raw":{"base64":"/wA="}}`,
		}
		// MySQL answers in text without placeholders, and in binary with them.
		wantRows(t, s, "SELECT * FROM o ORDER BY id", nil, want...)
		values := source.Values{"limit": 5}.With(map[string]string{"limit": "1"})
		wantRows(t, s, "SELECT * FROM o ORDER BY id LIMIT :limit", values, want...)
	})
}

func TestNumbersThatOnlyMySQLHas(t *testing.T) {
	s := open(t, dbtest.MySQL(t)+"?parseTime=true",
		`CREATE TABLE o (id BIGINT UNSIGNED, z DECIMAL(5,2) ZEROFILL, n INT(5) ZEROFILL,
		                 f FLOAT, b BIT(9), d DATE, at DATETIME(3))`,
		`INSERT INTO o VALUES (18446744073709551615, 0.5, 7, 0.1, 257, '2026-03-01', '2026-03-01 00:00:00.125')`)
	want := `18446744073709551615 {"id":18446744073709551615,"z":0.50,"n":7,"f":0.1,"b":257,` +
		`"d":"2026-03-01","at":"2026-03-01 00:00:00.125"}`
	wantRows(t, s, "SELECT * FROM o", nil, want)
	wantRows(t, s, "SELECT * FROM o LIMIT :limit", source.Values{"limit": 1}, want)
}

func TestSelectSaysWhatIsWrong(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		s := open(t, address)
		for query, want := range map[string]string{
			"SELECT NULL AS id":       `"id", is the item id, but it is NULL`,
			"SELECT 1.5":              "neither an integer nor a string",
			"SELECT :long":            "192 bytes, over the limit of 191",
			"SELECT 1 AS id, 2 AS id": `two columns are named "id"`,
			"SELECT :lmit":            ":lmit has no value; there are :long",
			"SELECT id FROM ordrs":    "ordrs",
			"SELECT 1,\n'open":        "line 2",
		} {
			_, err := collect(t.Context(), s, query, source.Values{"long": strings.Repeat("x", 192)})
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", query, err, want)
			}
		}
	})
}

func TestAnUnusableSourceIsAClearError(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "shop.db")
	text := filepath.Join(t.TempDir(), "notes")
	if err := os.WriteFile(text, []byte(strings.Repeat("not SQLite\n", 20)), 0o600); err != nil {
		t.Fatal(err)
	}
	down := dbtest.StartProxy(t, dbtest.MySQL(t))
	down.Cut()
	for address, want := range map[string]string{
		"sqlite:" + missing: "source shop: the file " + missing + " does not exist",
		"sqlite:" + text:    "not a database",
		down.Address():      "source shop (mysql://",
	} {
		s, err := source.Open("shop", address)
		if err != nil {
			t.Fatal(err)
		}
		if err := s.Ping(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		s.Close()
	}
	if _, err := os.Stat(missing); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the missing file was created: %v", err)
	}
}

// endless has 10¹² rows, which no server sends before a test gives up on it.
const endless = "FROM d a, d b, d c, d e, d f, d g, d h, d i, d j, d k, d l, d m"

func digits(t *testing.T, address string) *source.Source {
	return open(t, address, "CREATE TABLE d (n INT)", "INSERT INTO d VALUES (0),(1),(2),(3),(4),(5),(6),(7),(8),(9)")
}

func running(t *testing.T, s *source.Source) bool {
	rows, err := collect(t.Context(), s,
		"SELECT id FROM information_schema.processlist "+
			"WHERE db = DATABASE() AND info LIKE '%d l, d m%' AND id <> CONNECTION_ID()", nil)
	if err != nil {
		t.Error(err)
	}
	return len(rows) > 0
}

func wantStopped(t *testing.T, s *source.Source) {
	t.Helper()
	if s.IsMySQL() {
		dbtest.Eventually(t, "the statement to stop on the server", func() bool { return !running(t, s) })
	}
	wantRows(t, s, "SELECT COUNT(*) AS n FROM d", nil, `10 {"n":10}`)
}

// The hint keeps MySQL from a hash join, which would send no first row.
func TestLeavingAHugeResultStopsIt(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		s := digits(t, address)
		for _, err := range s.Select(t.Context(), "SELECT /*+ NO_BNL() */ a.n "+endless, nil) {
			if err != nil {
				t.Fatal(err)
			}
			break
		}
		wantStopped(t, s)
	})
}

func TestAStatementThatItsKillHasOvertakenIsStopped(t *testing.T) {
	const slow = "INSERT INTO d SELECT SUM(a.n+b.n+c.n+e.n+f.n+g.n+h.n+i.n+j.n+k.n+l.n+m.n) " + endless
	s := digits(t, dbtest.MySQL(t))
	session, endSession := context.WithCancel(t.Context())
	defer endSession()
	statements, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	killed := make(chan error)
	ended := make(chan error)
	go func() {
		ended <- s.Session(session, func(conn *sql.Conn) error {
			_, err := conn.ExecContext(statements, slow)
			killed <- err
			_, err = conn.ExecContext(statements, slow)
			return err
		})
	}()

	dbtest.Eventually(t, "the statement that meets the KILL", func() bool { return running(t, s) })
	endSession()
	if err := <-killed; err == nil {
		t.Error("the first statement succeeded")
	}
	dbtest.Eventually(t, "the statement after the KILL", func() bool { return running(t, s) })
	hangUp()
	if err := <-ended; err == nil {
		t.Error("the second statement succeeded")
	}
	wantStopped(t, s)
}

// lateContext has ended for those who watch Done, before any function that waits for that has begun.
type lateContext struct{ context.Context }

func (lateContext) Value(any) any { return nil }

func (lateContext) AfterFunc(func()) (stop func() bool) { return func() bool { return true } }

func TestAStatementIsStoppedWhenTheDriverSeesTheEndFirst(t *testing.T) {
	const slow = "INSERT INTO d SELECT SUM(a.n+b.n+c.n+e.n+f.n+g.n+h.n+i.n+j.n+k.n+l.n+m.n) " + endless
	s := digits(t, dbtest.MySQL(t))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan error)
	go func() {
		ended <- s.Session(lateContext{ctx}, func(conn *sql.Conn) error {
			_, err := conn.ExecContext(ctx, slow)
			return err
		})
	}()

	dbtest.Eventually(t, "the statement to start", func() bool { return running(t, s) })
	cancel()
	if err := <-ended; err == nil {
		t.Error("the statement succeeded")
	}
	wantStopped(t, s)
}

func TestAnEndedContextStopsTheStatementAndRollsBack(t *testing.T) {
	const slow = "SELECT SUM(a.n+b.n+c.n+e.n+f.n+g.n+h.n+i.n+j.n+k.n+l.n+m.n) " + endless
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		s := digits(t, address)
		for name, run := range map[string]func(context.Context) error{
			"Exec": func(ctx context.Context) error {
				_, err := s.Exec(ctx, []string{"INSERT INTO d VALUES (10)", slow}, nil)
				return err
			},
			"Select before its first row": func(ctx context.Context) error {
				_, err := collect(ctx, s, slow, nil)
				return err
			},
			"Select between rows": func(ctx context.Context) error {
				_, err := collect(ctx, s, "SELECT 1 UNION ALL "+slow, nil)
				return err
			},
		} {
			if name == "Select between rows" && !s.IsMySQL() {
				continue // see Select: the driver cannot interrupt there
			}
			ctx, cancel := context.WithCancel(t.Context())
			ended := make(chan error)
			go func() { ended <- run(ctx) }()
			if s.IsMySQL() {
				dbtest.Eventually(t, "the statement to start", func() bool { return running(t, s) })
				cancel()
			} else {
				time.AfterFunc(50*time.Millisecond, cancel) // SQLite does not show what it runs
			}
			select {
			case err := <-ended:
				if err == nil {
					t.Errorf("%s succeeded", name)
				}
			case <-time.After(20 * time.Second):
				t.Fatalf("%s goes on", name)
			}
			cancel()
			wantStopped(t, s)
		}
	})
}
