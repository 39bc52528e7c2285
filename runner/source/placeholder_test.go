package source

import (
	"strings"
	"testing"
)

func TestPlaceholdersByEngine(t *testing.T) {
	for _, c := range []struct{ query, mysql, sqlite string }{
		{"SELECT :a, :b_2+:a LIMIT :limit", "a b_2 limit", "a b_2 limit"},
		{"SELECT ':no', \":no\", `:no`, 'it''s :no?', :a", "a", "a"},
		{"SELECT /* :no ' */ :a -- :no '\r\n, :b --", "a b", "a b"},
		{"SELECT x::text, @n := :a, @m:=1, 12:30", "a", "a"},
		{"SELECT 1--:a", "a", ""},
		{"SELECT 1 # :a", "", "a"},
		{"SELECT [:a]", "a", ""},
		{`SELECT 'C:\', :a`, "error", "a"},
		{`SELECT 'it\'s', :a`, "a", "error"},
		{"SELECT ?", "error", "error"},
		{"SELECT /*/ :a", "error", "error"},
	} {
		for d, want := range map[dialect]string{mysqlDialect{}: c.mysql, sqliteDialect{}: c.sqlite} {
			names, err := placeholders(d, c.query)
			got := strings.Join(names, " ")
			if err != nil {
				got = "error"
			}
			if got != want {
				t.Errorf("%s (%T): got %q, want %q", c.query, d, got, want)
			}
		}
	}
}

func FuzzBindKeepsValuesOutOfTheText(f *testing.F) {
	f.Add("SELECT :a, ':b' /* :c */ -- :d\n, x::e, :a", true)
	f.Add(`SELECT [:a], 'x\', :b`, false)
	f.Fuzz(func(t *testing.T, query string, mysql bool) {
		var d dialect = sqliteDialect{}
		if mysql {
			d = mysqlDialect{}
		}
		tokens, err := d.syntax().tokens(query)
		if err != nil {
			return
		}
		var joined strings.Builder
		var names []string
		values := Values{}
		for _, token := range tokens {
			joined.WriteString(token.text)
			if token.kind != placeholderToken {
				continue
			}
			name, ok := strings.CutPrefix(token.text, ":")
			if !ok || name == "" {
				t.Fatalf("%+v is not a placeholder of %q", token, query)
			}
			names = append(names, name)
			values[name] = "\x01" + name
		}
		if joined.String() != query {
			t.Fatalf("the tokens of %q make %q", query, joined.String())
		}
		bound, err := bind(d, tokens, values)
		if err != nil || strings.Count(bound.text, "\x01") != strings.Count(query, "\x01") {
			t.Fatalf("bound as %q, %v", bound.text, err)
		}
		if added := strings.Count(bound.text, "?") - strings.Count(query, "?"); added != len(bound.args) {
			t.Fatalf("%q has %d markers for %d values", bound.text, added, len(bound.args))
		}
		for i, name := range names {
			if bound.args[i] != values[name] {
				t.Errorf("value %d is %q, want that of :%s", i, bound.args[i], name)
			}
		}
	})
}
