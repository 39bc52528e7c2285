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
		for mysql, want := range map[bool]string{true: c.mysql, false: c.sqlite} {
			names, err := placeholders(c.query, mysql)
			got := strings.Join(names, " ")
			if err != nil {
				got = "error"
			}
			if got != want {
				t.Errorf("%s (MySQL: %t): got %q, want %q", c.query, mysql, got, want)
			}
		}
	}
}

func FuzzBindKeepsValuesOutOfTheText(f *testing.F) {
	f.Add("SELECT :a, ':b' /* :c */ -- :d\n, x::e, :a", true)
	f.Add(`SELECT [:a], 'x\', :b`, false)
	f.Fuzz(func(t *testing.T, query string, mysql bool) {
		found, err := scan(query, mysql)
		if err != nil {
			return
		}
		values, end := Values{}, 0
		for _, p := range found {
			if p.start < end || p.name == "" || query[p.start:p.end] != ":"+p.name {
				t.Fatalf("%+v is not a placeholder of %q", p, query)
			}
			values[p.name], end = "\x01"+p.name, p.end
		}
		text, args, err := bind(query, values, mysql)
		if err != nil || strings.Count(text, "\x01") != strings.Count(query, "\x01") {
			t.Fatalf("bound as %q, %v", text, err)
		}
		if added := strings.Count(text, "?") - strings.Count(query, "?"); added != len(args) {
			t.Fatalf("%q has %d markers for %d values", text, added, len(args))
		}
		for i, p := range found {
			if args[i] != values[p.name] {
				t.Errorf("value %d is %q, want that of :%s", i, args[i], p.name)
			}
		}
	})
}
