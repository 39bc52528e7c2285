package crontab

import (
	"strings"
	"testing"

	"github.com/belfry-cron/belfry/runner/action"
)

func TestWarningsAboutWhatCronLetPass(t *testing.T) {
	for line, want := range map[string]string{
		`@daily job 2>&1 | grep -v "all done" >> log`: "fails when all is well",
		`@daily job |& /bin/egrep 'a|b' 2>&1`:         "fails when all is well",
		`@daily mysqldump shop | gzip >shop.gz`:       "a failure before it passes as ok",
		`@daily [ -x /bin/job ] && /bin/job`:          "the test before && is false",
		`@daily job --as $LOGNAME`:                    "$LOGNAME will come from",
		`5/10 * * * * job`:                            "5/10 as from 5 to the end of the field in steps of 10",
		`0 0 L * * job`:                               "does not read L",

		`@daily job | grep -v done || true`:         "",
		`@daily job "a|b" 'c | grep' d\|e $(f | g)`: "",
		`@daily job || mail ops # a | b`:            "",
		`@daily set -o pipefail; job | gzip`:        "",
		`5-55/10 */2 1,15 * Mon-Fri job`:            "",
	} {
		got := strings.Join(mustImport(t, line, false).Warnings, "\n")
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}

func TestACommandGetsTheHomeThatCronGaveIt(t *testing.T) {
	tasks := load(t, mustImport(t, "@daily ~/a\nHOME=/srv\n@daily $HOME/b", false)).Tasks
	for i, want := range []string{"/home/shop", "/srv"} {
		if got := tasks[i].Action.(action.Command).Env["HOME"]; got != want {
			t.Errorf("%s has HOME=%s, want %s", tasks[i].Name, got, want)
		}
	}

	homeless := Source{Name: "crontab", Zone: "UTC", Home: func(string) string { return "" }}
	result, err := Import(strings.NewReader("@daily ~/a"), homeless)
	if err != nil || !strings.Contains(strings.Join(result.Warnings, "\n"), "set HOME under `env`") {
		t.Errorf("with no home folder: %q, %v", result.Warnings, err)
	}
}
