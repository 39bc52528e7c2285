package action_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/source"
)

type shop struct {
	t *testing.T
	*source.Source
}

func newShop(t *testing.T, address, schema string) shop {
	t.Helper()
	if path, isFile := strings.CutPrefix(address, "sqlite:"); isFile {
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	src, err := source.Open("shop", address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { src.Close() })
	s := shop{t, src}
	wantOutcome(t, schema, s.do(action.Input{}, schema), affected("0"))
	return s
}

func (s shop) do(in action.Input, statements ...string) action.Outcome {
	out, _ := run(s.t, action.SQL{Source: s.Source, Statements: statements}, in)
	return out
}

func (s shop) rows(query string) (rows []source.Row) {
	for row, err := range s.Select(s.t.Context(), query, nil) {
		if err != nil {
			s.t.Fatal(err)
		}
		rows = append(rows, row)
	}
	return rows
}

func affected(n string) action.Outcome { return withResult(ok, `{"rows_affected":`+n+`}`) }

func TestEachItemIDMatchesOnlyItsOwnRow(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		column := "VARBINARY(191)"
		if strings.HasPrefix(address, "sqlite:") {
			column = "TEXT"
		}
		s := newShop(t, address, "CREATE TABLE o (id "+column+")")
		ids := []string{"7", "007", "a", "A", "á", "a ", "", "1; rm x", "../x", "<script>", "=1+1", `' OR ''='`, ":date"}
		for _, id := range ids {
			s.do(action.Input{Params: map[string]string{"id": id}}, "INSERT INTO o VALUES (:id)")
		}
		rows := s.rows("SELECT id FROM o")
		if len(rows) != len(ids) {
			t.Fatalf("got %d rows, want %d", len(rows), len(ids))
		}
		for _, row := range rows {
			got := s.do(action.Input{ItemID: row.ID, Payload: row.JSON}, "DELETE FROM o WHERE id = :item_id")
			wantOutcome(t, row.ID, got, affected("1"))
		}
	})
}

func TestAnIntegerIDBindsAsAnInteger(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		s := newShop(t, address, "CREATE TABLE o (v TEXT)")
		s.do(action.Input{ItemID: "7", Payload: []byte(`{"id":7}`)}, "INSERT INTO o VALUES (JSON_ARRAY(:item_id))")
		s.do(action.Input{ItemID: "8", Payload: []byte(`{"id":"8","n":8}`)}, "INSERT INTO o VALUES (JSON_ARRAY(:item_id))")
		if rows := s.rows("SELECT v FROM o"); len(rows) != 2 || rows[0].ID != "[7]" || rows[1].ID != `["8"]` {
			t.Errorf("got %s", rows)
		}
	})
}

func TestPlaceholdersTakeExactValuesInOrderOfPrecedence(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		s := newShop(t, address, "CREATE TABLE o (v TEXT)")
		in := action.Input{
			Date: "2026-03-01", Params: map[string]string{"days": "30", "date": "param"},
			Payload: json.RawMessage(`{"date":"x","days":1,"big":9007199254740993,"huge":123456789012345678901234567890,` +
				`"price":19.95,"fine":0.12345678901234567891,"paid":true,"none":null,"lines":[1,2]}`),
		}
		for expression, want := range map[string]string{
			":date": "2026-03-01", ":days": "30", ":payload": string(in.Payload), ":lines": "[1,2]", ":paid": "1",
			":big + 2": "9007199254740995", ":huge": "123456789012345678901234567890", ":fine": "0.12345678901234567891",
			":price": "19.95", ":price < 100": "1", ":none IS NULL": "1",
		} {
			out := s.do(in, "DELETE FROM o", "INSERT INTO o VALUES ("+expression+")")
			if rows := s.rows("SELECT v FROM o"); out.Status != action.OK || rows[0].ID != want {
				t.Errorf("%s: got %s, want %s; %s", expression, rows, want, out.Message)
			}
		}
	})
}

func TestStatementsShareOneTransaction(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		s := newShop(t, address, "CREATE TABLE o (n INT)")
		got := s.do(action.Input{}, "INSERT INTO o VALUES (1), (2);", "SELECT 1", "DELETE FROM o WHERE n = 1")
		wantOutcome(t, "three statements", got, affected("3"))

		got = s.do(action.Input{}, "DELETE FROM o", "DELETE FROM ordrs")
		if got.Code != "sql" || got.Permanent || !strings.HasSuffix(got.Message, " (statement 2)") ||
			!strings.Contains(got.Message, "ordrs") {
			t.Errorf("a missing table: %+v", got)
		}
		if len(s.rows("SELECT n FROM o")) != 1 {
			t.Error("the first statement was not rolled back")
		}
	})
}

func TestSlowSQLTimesOut(t *testing.T) {
	dbtest.EachAddress(t, func(t *testing.T, address string) {
		s := newShop(t, address, "CREATE TABLE o (n INT)")
		s.do(action.Input{}, "INSERT INTO o VALUES (1)"+strings.Repeat(", (1)", 999))
		const slow = "INSERT INTO o SELECT SUM(a.n+b.n+c.n+d.n) FROM o a, o b, o c, o d"
		sql := action.SQL{Source: s.Source, Statements: []string{slow}}
		got := action.Run(t.Context(), sql, action.Input{}, 100*time.Millisecond)
		wantOutcome(t, "slow", got, failed("timeout", "timed out after 100ms"))

		// This would wait for the locks of a statement that went on.
		wantOutcome(t, "afterwards", s.do(action.Input{}, "DELETE FROM o"), affected("1000"))
	})
}
