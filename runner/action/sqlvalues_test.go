package action_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/source"
)

type storedValue struct{ columnType, literal string }

// wantRoundTrip selects a value, and finds its row again by it: as a column, and as the id if it can be one.
func wantRoundTrip(t *testing.T, address string, values []storedValue) {
	s := newShop(t, address, "CREATE TABLE o (n INT)")
	for _, v := range values {
		what := v.columnType + " " + v.literal
		made := s.do(action.Input{},
			"DROP TABLE o", "CREATE TABLE o (n INT, v "+v.columnType+")", "INSERT INTO o VALUES (1, "+v.literal+")")
		wantOutcome(t, what, made, affected("1"))

		in, err := s.firstItem("SELECT n, v FROM o LIMIT :limit -- all")
		if err != nil {
			t.Fatalf("%s: %v", what, err)
		}
		wantOutcome(t, what, s.do(in, "UPDATE o SET n = 2 WHERE v = :v"), affected("1"))

		in, err = s.firstItem("SELECT v FROM o LIMIT :limit;")
		if !errors.Is(err, source.ErrBadID) {
			wantOutcome(t, what+" as the id", s.do(in, "DELETE FROM o WHERE v = :item_id"), affected("1"))
		}
	}
}

func (s shop) firstItem(query string) (action.Input, error) {
	for row, err := range s.Select(s.t.Context(), query, source.Values{"limit": 1}) {
		return action.Input{ItemID: row.ID, Payload: row.JSON, Exact: row.Exact}, err
	}
	return action.Input{}, errors.New("no row")
}

func TestAColumnComesBackToSQLiteAsItWas(t *testing.T) {
	wantRoundTrip(t, dbtest.SQLite(t), []storedValue{
		{"BLOB", "x'ff00fe'"}, {"BLOB", "x'6869'"}, {"BLOB", "x''"}, {"TEXT", "CAST(x'e9' AS TEXT)"}, {"REAL", "9e999"},
		{"DATETIME", "'2026-03-01T10:20:30Z'"}, {"datetime", "'2026-03-01 10:20:30.000'"}, {"DATETIME", "1772360430"},
		{"TIMESTAMP", "'2026-03-01T10:20+01:00'"}, {"DATE", "'2026-03-01 00:00:00'"}, {"DATETIME", "'2026-03-01'"},
		{"DATETIME", "'0001-01-01 00:00:00'"},
	})
}

func TestAColumnComesBackToMySQLAsItWas(t *testing.T) {
	for _, options := range []string{"", "?parseTime=true&loc=Europe/Prague"} {
		wantRoundTrip(t, dbtest.MySQL(t)+options, []storedValue{
			{"BINARY(16)", "x'ff00fe00112233445566778899aabb00'"}, {"BINARY(4)", "'hi'"}, {"BLOB", "x'c3'"},
			{"FLOAT", "0.1"}, {"DOUBLE", "0.1e-30"}, {"BIT(9)", "511"}, {"TIME(3)", "'-30:00:00.5'"},
			{"DATETIME(6)", "'2026-03-01 10:20:30.000001'"}, {"DATE", "'2026-03-01'"},
		})
	}
}

func TestSQLiteTimesKeepTheirOrderAndTheirSpellingInThePayload(t *testing.T) {
	s := newShop(t, dbtest.SQLite(t), "CREATE TABLE o (id INT, made DATETIME)")
	s.do(action.Input{}, "INSERT INTO o VALUES (1, '2026-03-01T10:20:30Z'), (2, '2026-03-02T10:20:30Z')")
	rows := s.rows(`WITH mine AS (SELECT * FROM o) SELECT id, made AS "a ""time""" FROM mine ORDER BY made DESC LIMIT 5`)
	if len(rows) != 2 || string(rows[0].JSON) != `{"id":2,"a \"time\"":"2026-03-02 10:20:30"}` {
		t.Errorf("got %s", rows)
	}
}

func TestAHiddenColumnGetsAWarningIfItsNameIsUsed(t *testing.T) {
	s := newShop(t, dbtest.SQLite(t), "CREATE TABLE o (n INT)")
	in := action.Input{
		ItemID: "7", Date: "2026-03-01", Params: map[string]string{"days": "3"},
		Payload: []byte(`{"item_id":7,"date":"x","payload":"y","days":1,"total":2}`),
	}
	for statement, want := range map[string]string{
		"SELECT :date":                     "`date AS row_date`",
		"SELECT :payload":                  "the column payload is hidden",
		"SELECT :days":                     ":days is the param",
		"SELECT :item_id, :total, ':date'": "",
	} {
		if got := s.do(in, statement).Warning; !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", statement, got, want)
		}
	}
}
