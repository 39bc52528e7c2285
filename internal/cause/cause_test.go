package cause

import "testing"

func TestOf(t *testing.T) {
	type failure struct{ code, text, id string }
	for _, c := range []struct {
		a, b failure
		same bool
	}{
		{failure{"", "order 7 timed out after 3.5s", "7"}, failure{"", "order 1204 timed out after 12s", "1204"}, true},
		{failure{"", "no sku 'abc'", "abc"}, failure{"", "no sku 'a'", "a"}, true},
		{failure{"", "no sku 'abc'", "abc"}, failure{"", "no sku 'x9'", "x9"}, true},
		{failure{"", "total is -5", ""}, failure{"", "total is 0", ""}, true},
		{failure{"", "bounced: a***@example.com.", ""}, failure{"", "bounced: b***@mail.example.org.", ""}, true},
		{failure{"", "no cart abcdefab-1111-2222-abcd-abcdefabcdef", ""},
			failure{"", "no cart 12345678-aaaa-bbbb-1234-123456789abc", ""}, true},
		{failure{"http_500", "HTTP 500", ""}, failure{"http_404", "HTTP 404", ""}, false},
		{failure{"", "order 7 timed out", "7"}, failure{"", "order 7 has no address", "7"}, false},
	} {
		if same := Of(c.a.code, c.a.text, c.a.id) == Of(c.b.code, c.b.text, c.b.id); same != c.same {
			t.Errorf("%v and %v share a cause: %v, want %v", c.a, c.b, same, c.same)
		}
	}
}
