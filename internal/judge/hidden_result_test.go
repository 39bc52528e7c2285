package judge

import (
	"strings"
	"testing"
)

func TestAnErrorIsFoundBehindWarningsColoursAndLongFields(t *testing.T) {
	const (
		fields = `"status":"error","message":"bank is closed"`
		plain  = "\nDeprecated: Creation of dynamic property A::$b is deprecated in /srv/a.php on line 3\n"
		html   = "<br />\n<b>Warning</b>:  Undefined variable $a in <b>/srv/a.php</b> on line <b>3</b><br />\n"
	)
	rows := func(size int) string { return `"rows":[` + strings.Repeat(`{"status":"ok"},`, size/16) + `"]"]` }
	for name, stdout := range map[string]string{
		"plain warnings": "{" + fields + "}" + plain + plain,
		"HTML warnings":  "{" + fields + "}" + html + html,
		"colours":        "\x1b[31m{" + fields + "}\x1b[0m\n",
		"1.5 MiB":        "{" + rows(3*MaxResult/2) + "," + fields + "}",
		"4 MiB":          "{" + rows(4*MaxResult) + "," + fields + `,"tags":["a","b"]}`,
	} {
		if got := brief(follow(t, nil, nil, stdout).Command(Verdict{Status: OK})); got != "error error bank is closed" {
			t.Errorf("%s: got %q", name, got)
		}
	}
	if got := follow(t, nil, nil, "{"+rows(4*MaxResult)+`,"n":{"a":1,`+fields+"}}").Command(Verdict{Status: OK}); got.Status != OK {
		t.Errorf("the status of an inner object counts: %s", brief(got))
	}
}
