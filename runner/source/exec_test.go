package source_test

import (
	"strings"
	"testing"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/runner/source"
)

func exec(t *testing.T, s *source.Source, statements ...string) {
	t.Helper()
	if _, err := s.Exec(t.Context(), statements, nil); err != nil {
		t.Fatalf("%q: %v", statements, err)
	}
}

func wantEnding(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.HasSuffix(err.Error(), want) {
		t.Errorf("got %v, want an error that ends in %q", err, want)
	}
}

const (
	insert = "INSERT INTO t VALUES (2)"
	broken = "DELETE FROM missing"
)

func TestAnErrorSaysWhatStayedDoneOnMySQL(t *testing.T) {
	s := open(t, dbtest.MySQL(t), "CREATE TABLE t (n INT)", "CREATE TABLE old (n INT) ENGINE=MyISAM")
	for _, c := range []struct {
		statements  []string
		ending, sum string
	}{
		{[]string{"TRUNCATE t", broken}, "(statement 2); this stayed done: TRUNCATE (statement 1)", "0"},
		{[]string{"/* all */ truncate t; " + insert, broken}, ": TRUNCATE (statement 1), INSERT (statement 2)", "2"},
		{[]string{insert, "TRUNCATE missing"}, "done: INSERT (statement 1)", "3"},
		{[]string{insert, "/*!40000 ALTER TABLE t DISABLE KEYS */", broken}, ": INSERT (statement 1), ALTER (statement 2)", "3"},
		{[]string{insert, "START TRANSACTION", insert, broken}, "done: INSERT (statement 1)", "3"},
		{[]string{"SET autocommit = 0", "TRUNCATE t", insert, broken}, "done: TRUNCATE (statement 2)", "0"},
		{[]string{insert, "ALTER TABEL t"}, "(statement 2)", "1"},
		{[]string{insert, "CREATE TEMPORARY TABLE x (n INT)", broken}, "(statement 3)", "1"},
		{[]string{insert, "INSERT INTO old VALUES (1)", broken}, "such as MyISAM, stayed done", "1"},
	} {
		exec(t, s, "DELETE FROM t", "INSERT INTO t VALUES (1)")
		_, err := s.Exec(t.Context(), c.statements, nil)
		wantEnding(t, err, c.ending)
		wantRows(t, s, "SELECT COALESCE(SUM(n), 0) AS n FROM t", nil, c.sum+` {"n":`+c.sum+`}`)
	}
}

func TestWithoutATransactionEachStatementStays(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		s := open(t, address, "CREATE TABLE t (n INT)")
		_, err := s.ExecEach(t.Context(), []string{insert, "BEGIN", insert, broken, insert}, nil)
		wantEnding(t, err, "(statement 4); this stayed done: INSERT (statement 1)")

		if n, err := s.ExecEach(t.Context(), []string{insert, "BEGIN; " + insert}, nil); n != 2 || err != nil {
			t.Errorf("got %d rows and the error %v", n, err)
		}
		wantRows(t, s, "SELECT COUNT(*) AS n FROM t", nil, `3 {"n":3}`)
	})
}

func TestATriggerKeepsItsSemicolons(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		s := open(t, address, `CREATE TABLE t (n INT); CREATE TABLE log (v TEXT); -- one; two
			CREATE TRIGGER logged AFTER INSERT ON t FOR EACH ROW
			BEGIN INSERT INTO log VALUES (';'); DELETE FROM log WHERE 0; END;`)
		exec(t, s, insert+"; -- done")
		wantRows(t, s, "SELECT v FROM log;", nil, `; {"v":";"}`)
	})
}

func TestSQLiteMaintenanceNeedsNoTransaction(t *testing.T) {
	s := open(t, dbtest.SQLite(t), "CREATE TABLE t (n INT)")
	for _, statement := range []string{"VACUUM", "PRAGMA journal_mode = WAL", "BEGIN; " + insert + "; COMMIT"} {
		_, err := s.Exec(t.Context(), []string{statement}, nil)
		if err == nil || !strings.Contains(err.Error(), "`transaction: false`") {
			t.Errorf("%s in a transaction: %v", statement, err)
		}
		if _, err := s.ExecEach(t.Context(), []string{statement}, nil); err != nil {
			t.Errorf("%s: %v", statement, err)
		}
	}
}

func TestAFaultThatMySQLReportsAsARowIsAnError(t *testing.T) {
	s := open(t, dbtest.MySQL(t), "CREATE TABLE t (n INT)")
	for _, verb := range []string{"OPTIMIZE", "analyze local", "CHECK", "checksum", "-- weekly\nREPAIR"} {
		exec(t, s, verb+" TABLE t")
		_, err := s.Exec(t.Context(), []string{verb + " TABLE t, missing"}, nil)
		wantEnding(t, err, ".missing' doesn't exist")
	}
	exec(t, s, "CHECKSUM TABLE t QUICK")
	for _, statement := range []string{"LOAD INDEX INTO CACHE missing", "CACHE INDEX missing IN default"} {
		_, err := s.Exec(t.Context(), []string{statement}, nil)
		wantEnding(t, err, ".missing' doesn't exist")
	}
}

func TestAFaultThatSQLiteReportsAsARowIsAnError(t *testing.T) {
	s := open(t, dbtest.SQLite(t), "CREATE TABLE p (id INTEGER PRIMARY KEY)",
		"CREATE TABLE t (n INT REFERENCES p CHECK (n < 2))")
	exec(t, s, "PRAGMA integrity_check", "PRAGMA foreign_key_check")
	exec(t, s, "PRAGMA ignore_check_constraints = ON", insert)

	_, err := s.Exec(t.Context(), []string{"PRAGMA main.quick_check"}, nil)
	wantEnding(t, err, "CHECK constraint failed in t")
	_, err = s.Exec(t.Context(), []string{"PRAGMA foreign_key_check"}, nil)
	wantEnding(t, err, "a row of t refers to one that p does not have")
}

func TestNothingOfASessionReachesTheNextAction(t *testing.T) {
	type probe struct{ first, query, want string }
	onMySQL := []probe{
		{"SET foreign_key_checks = 0", "@@foreign_key_checks + 0", "1"},
		{"SET autocommit = 0", "@@autocommit + 0", "1"},
		{"/*!40101 SET time_zone = '+05:00' */", "FROM_UNIXTIME(0) = '1970-01-01 05:00:00'", "0"},
		{"SELECT 7 INTO @x", "@x IS NULL", "1"},
		{"INSERT INTO t VALUES (LAST_INSERT_ID(7))", "LAST_INSERT_ID()", "0"},
		{"USE information_schema", "DATABASE() = 'information_schema'", "0"},
		{"CREATE TEMPORARY TABLE t AS SELECT 9 AS n", "(SELECT COUNT(*) FROM t WHERE n = 9)", "0"},
	}
	onSQLite := []probe{
		{"PRAGMA recursive_triggers = ON", "(SELECT * FROM pragma_recursive_triggers)", "0"},
		{insert, "last_insert_rowid()", "0"},
		{"SELECT 1; CREATE TEMP TABLE t AS SELECT 9 AS n", "(SELECT COUNT(*) FROM t WHERE n = 9)", "0"},
	}
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		s := open(t, address, "CREATE TABLE t (n INT)")
		probes := onSQLite
		if s.IsMySQL() {
			probes = onMySQL
		}
		for _, p := range probes {
			exec(t, s, p.first)
			wantRows(t, s, "SELECT "+p.query+" AS v", nil, p.want+` {"v":`+p.want+`}`)
		}
	})
}

func TestPlainStatementsShareAConnection(t *testing.T) {
	s := open(t, dbtest.MySQL(t), "CREATE TABLE t (n BIGINT)")
	exec(t, s, "INSERT INTO t VALUES (CONNECTION_ID())")
	exec(t, s, "INSERT INTO t VALUES (CONNECTION_ID())")
	wantRows(t, s, "SELECT COUNT(DISTINCT n) AS n FROM t", nil, `1 {"n":1}`)
}

func TestForeignKeysOfSQLiteAreAChoice(t *testing.T) {
	for option, want := range map[string]struct {
		left   string
		advice int
	}{"": {"1", 1}, "?foreign_keys=off": {"1", 0}, "?foreign_keys=on": {"0", 0}} {
		address := dbtest.SQLite(t)
		open(t, address, "CREATE TABLE p (id INTEGER PRIMARY KEY)", "CREATE TABLE t (n INT REFERENCES p ON DELETE CASCADE)",
			"INSERT INTO p VALUES (2)", insert)
		s, err := source.Open("shop", address+option)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { s.Close() })
		exec(t, s, "DELETE FROM p")
		wantRows(t, s, "SELECT COUNT(*) AS n FROM t", nil, want.left+` {"n":`+want.left+`}`)
		if advice, err := s.Advice(t.Context()); err != nil || len(advice) != want.advice {
			t.Errorf("with %q: got %q, %v", option, advice, err)
		}
	}
}

func TestTransactionAdvice(t *testing.T) {
	for _, c := range []struct{ address, text, want string }{
		{"mysql://db/shop", insert + "; TRUNCATE t", "TRUNCATE (statement 2) commits by itself"},
		{"mysql://db/shop", "TRUNCATE t;", ""},
		{"mysql://db/shop", "CREATE TEMPORARY TABLE x (n INT); SELECT 'TRUNCATE t; DROP TABLE t'", ""},
		{"sqlite:shop.db", "DROP TABLE t; " + insert, ""},
		{"sqlite:shop.db", "PRAGMA foreign_keys = ON; " + insert, "PRAGMA (statement 1) does not work inside a transaction"},
	} {
		s, err := source.Open("shop", c.address)
		if err != nil {
			t.Fatal(err)
		}
		if got, _, _ := strings.Cut(strings.ReplaceAll(s.TransactionAdvice([]string{c.text}), ",", ";"), ";"); got != c.want {
			t.Errorf("%s: got %q, want %q", c.text, got, c.want)
		}
		s.Close()
	}
}
