package terminal

import (
	"strings"
	"testing"
)

func TestRender(t *testing.T) {
	for text, want := range map[string]string{
		"plain\n\ttext\n":                                  "plain\n\ttext\n",
		"one\r\ntwo\r\n":                                   "one\ntwo\n",
		"\x1b[1;38;5;196mžluť\x1b[0m\x1b(B <b>":            "žluť <b>",
		"10%\r55%\r100%\n":                                 "100%\n",
		"loading\rdone":                                    "doneing",
		"loading\r\x1b[Kdone":                              "done",
		"1/9 [>--]\x1b[1G\x1b[2K9/9":                       "9/9",
		"a 1\nb 1\n\x1b[2Aa 2\nb 2\n":                      "a 2\nb 2\n",
		"keep\nold\nolder\x1b[1F\x1b[Jnew":                 "keep\nnew",
		"wait |\b/\b-\a":                                   "wait -",
		"\x1b]8;;https://é.test\x1b\\link\x1b]8;;\x07 end": "link end",
		"kept\n\x1b[2J\x1b[H\x1b[?25lmore":                 "kept\nmore",
		"stray \x1b]0;title\nnext\x1b":                     "stray \nnext",
		"\x1b[9A\x1b[9Dtop":                                "top",
	} {
		if got := Render(text); got != want {
			t.Errorf("Render(%q) = %q, want %q", text, got, want)
		}
	}
}

func FuzzNoEscapeIsLeftAndNoTextExplodes(f *testing.F) {
	f.Add(strings.Repeat("\x1b[99999999999999999999Cx\n", 9))
	f.Add("\x1b\x1b[\xff\x1bP\x1b[3")
	f.Fuzz(func(t *testing.T, text string) {
		for _, got := range []string{Render(text), Strip(text)} {
			if strings.Contains(got, escape) || len(got) > maxMove*len(text) {
				t.Errorf("%q became %q", text, got)
			}
		}
	})
}
