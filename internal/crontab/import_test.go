package crontab

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/belfry-cron/belfry/internal/config"
	"github.com/belfry-cron/belfry/runner/action"
)

const sample = `SHELL=/bin/bash
CITY = "Plzeň"

# Counts the stock, každý den.
*/10	6-22 * * mon-fri   /srv/bin/stock --fast ${CITY}
CITY='${not expanded}'
5 4 * * 7 /srv/bin/stock --full $(date +\%F)
#0 3 * * * /srv/bin/off
CRON_TZ=Asia/Tokyo
@daily mail -s "50%off"%line two
@reboot /srv/bin/warm
`

func source(system bool) Source {
	return Source{Name: "crontab", System: system, Zone: "Europe/Prague", Home: func(string) string { return "/home/shop" }}
}

// load imports a crontab and reads the result as Belfry would.
func load(t *testing.T, result Result) *config.Config {
	t.Helper()
	path := filepath.Join(t.TempDir(), "belfry.yaml")
	if err := os.WriteFile(path, []byte(result.Text), 0o600); err != nil {
		t.Fatal(err)
	}
	c, err := config.Load(path)
	if err != nil {
		t.Fatalf("%v\n%s", err, result.Text)
	}
	return c
}

func mustImport(t *testing.T, text string, system bool) Result {
	t.Helper()
	result, err := Import(strings.NewReader(text), source(system))
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestImportDoesWhatCronDid(t *testing.T) {
	result := mustImport(t, sample, false)
	c := load(t, result)

	got := map[string][]string{}
	for _, task := range c.Tasks {
		command := task.Action.(action.Command)
		got[task.Name] = []string{task.Description, command.Script, command.Stdin, command.Env["CITY"], task.Location.String()}
		if command.Shell != "/bin/bash" || command.Dir != "/home/shop" || task.Timeout != action.NoTimeout {
			t.Errorf("%s has the shell %s, the folder %s and the timeout %s",
				task.Name, command.Shell, command.Dir, task.Timeout)
		}
	}
	for _, s := range c.Schedules {
		got[s.Name] = append(got[s.Name], s.Spec.String())
	}
	want := map[string][]string{
		"stock": {
			"Counts the stock, každý den.", "/srv/bin/stock --fast ${CITY}", "", "Plzeň",
			"Europe/Prague", "*/10 6-22 * * mon-fri",
		},
		"stock-2": {"", "/srv/bin/stock --full $(date +%F)", "", "${not expanded}", "Europe/Prague", "5 4 * * 7"},
		"mail":    {"", `mail -s "50`, "off\"\nline two\n", "${not expanded}", "Asia/Tokyo", "@daily"},
		"warm":    {"", "/srv/bin/warm", "", "${not expanded}", "Asia/Tokyo"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("tasks (-want +got):\n%s", diff)
	}
	for _, part := range []string{
		"crontab:8: this command is commented out", "crontab:10: cron ends the command", "crontab:11: @reboot",
	} {
		if !strings.Contains(strings.Join(result.Warnings, "\n"), part) {
			t.Errorf("no warning %q in %q", part, result.Warnings)
		}
	}
}

func TestSystemCrontabHasAUserColumn(t *testing.T) {
	result := mustImport(t, "@hourly www-data test \\! -e busy", true)
	if script := load(t, result).Tasks[0].Action.(action.Command).Script; script != `test \! -e busy` {
		t.Errorf("the command is %q", script)
	}
	if !strings.Contains(result.Warnings[0], "Belfry's own user") {
		t.Errorf("warnings: %q", result.Warnings)
	}
}

func TestCrontabAsEditorsSaveIt(t *testing.T) {
	want := mustImport(t, sample, false)
	for name, text := range map[string]string{
		"CRLF": strings.ReplaceAll(sample, "\n", "\r\n"), "BOM": "\uFEFF" + sample,
		"trailing blanks": strings.ReplaceAll(sample, "\n", " \t\n"), "no final newline": strings.TrimSpace(sample),
	} {
		if diff := cmp.Diff(want, mustImport(t, text, false)); diff != "" {
			t.Errorf("with %s (-clean +got):\n%s", name, diff)
		}
	}
}

func TestANoBreakSpaceInACommandIsKeptWithAWarning(t *testing.T) {
	result := mustImport(t, "# 5\u00a0kg\n0 3 * * * php\u00a0feed.php", false)
	if got := load(t, result).Tasks[0].Action.(action.Command).Script; got != "php\u00a0feed.php" {
		t.Errorf("the command became %q", got)
	}
	if len(result.Warnings) != 1 || !strings.HasPrefix(result.Warnings[0], "crontab:2: this line has a no-break space") {
		t.Errorf("got the warnings %q", result.Warnings)
	}
}

func TestFaultsAreNamedByLine(t *testing.T) {
	for text, want := range map[string]string{
		"\n61 * * * * a":               "crontab:2: ",
		"0 0 1 * * * a":                "sixth field",
		"* * * * *":                    "no command",
		"0\u00a03 * * * a":             "no-break space",
		"0 3 * * *\u00a0a b":           "no-break space",
		"export A=1":                   "no `export`",
		`A="open`:                      "does not close",
		"CRON_TZ=Mars/Base":            "not a time zone",
		"# caf\xe9\n* * * * * a":       "crontab:1: this line holds a control character or is not UTF-8",
		"# nothing":                    "no line with a schedule",
		strings.Repeat("#", maxSize+1): "256 KiB",
	} {
		if _, err := Import(strings.NewReader(text), source(false)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %q", text, err, want)
		}
	}
}

// Whatever is imported must load, with each command, its stdin and its variables as the parser read them.
func FuzzImport(f *testing.F) {
	f.Add(sample, false)
	f.Add("A=' x: #y '\n# ${B}: 'c'\n* * * * * root - [a] {b} \\\\ %%\\%\n", true)
	f.Fuzz(func(t *testing.T, text string, system bool) {
		result, err := Import(strings.NewReader(text), source(system))
		if err != nil {
			return
		}
		p := parser{Source: source(system), warnedUsers: map[string]bool{}}
		if err := p.parse(strings.NewReader(text)); err != nil {
			t.Fatal(err)
		}
		c := load(t, result)
		if len(c.Tasks) != len(p.entries) {
			t.Fatalf("%d tasks from %d lines", len(c.Tasks), len(p.entries))
		}
		for i, e := range p.entries {
			command := c.Tasks[i].Action.(action.Command)
			if command.Script != e.command || command.Stdin != e.stdin {
				t.Errorf("%q with stdin %q became %q with %q", e.command, e.stdin, command.Script, command.Stdin)
			}
			for _, v := range e.variables {
				if command.Env[v.name] != v.value {
					t.Errorf("%s=%q became %q", v.name, v.value, command.Env[v.name])
				}
			}
		}
	})
}
