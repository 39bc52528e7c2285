package config

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
)

// refusal returns the error for a file, with paths cut down to file names.
func refusal(t *testing.T, text string, others ...string) string {
	t.Helper()
	path := write(t, text, others...)
	c, err := Load(path)
	if err == nil {
		_ = c.Close()
		t.Fatalf("accepted %.200q", text)
	}
	return strings.ReplaceAll(err.Error(), strings.TrimSuffix(path, FileName), "")
}

// A faultCase is a file with one fault.
type faultCase struct {
	text string
	line int
	want string
}

func (c faultCase) check(t *testing.T) {
	got := refusal(t, c.text)
	if !strings.HasPrefix(got, fmt.Sprintf("belfry.yaml:%d: ", c.line)) || !strings.Contains(got, c.want) ||
		strings.Contains(got, "\n") || strings.Contains(got, "hunter2") {
		t.Errorf("%.500s\ngot: %s\nwant one fault on line %d, with %q and no secret", c.text, got, c.line, c.want)
	}
}

func TestEachFaultHasItsLineAndItsFix(t *testing.T) {
	t.Setenv("PRIVATE", "hunter2")
	const (
		task  = "tasks:\n  a:\n"
		shell = task + "    command: x\n"
		sql   = "sources: {shop: 'sqlite:shop.db'}\ntasks:\n  a:\n    source: shop\n"
		items = sql + "    command: x\n    items:\n"
	)
	for _, c := range []faultCase{
		{shell + "    description: */5 * * * *", 4, "put it in quotes"},
		{shell + "    description: * * * * *", 4, "put it in quotes"},
		{shell + "    description: @daily", 4, "put it in quotes"},
		{task + "\tcommand: x", 3, "indented with a tab"},
		{shell + "\ttimeout: 1m", 4, "indented with a tab"},
		{shell + "   timeout: 1m", 4, "does not line up"},
		{shell + "      timeout: 1m", 4, "does not line up"},
		{task + "    command: echo a: b", 3, "put it in quotes"},
		{task + "    command: [ -f x ] && y", 3, "put all of it in quotes"},
		{task + "    command: \"$PHP\" x", 3, "put all of it in quotes"},
		{task + "    command: \"echo\n    timeout: 1m", 3, "never closed"},
		{task + "    command: \"grep \\d\"", 3, "single quotes"},
		{task + "    http: {url: https://x/{date}}", 3, "put it in quotes"},
		{"listen: :1\ntimezone: caf\xe9", 2, "UTF-8"},
		{"listen: :1\n---\nlisten: :2", 2, "second document"},
		{"listen: :1\ntimezone:\u00a0UTC\ntasks:", 2, "no-break space"},
		{"```yaml\nlisten: :1\n```", 1, "Markdown"},
		{"- a", 1, "found a list"},

		{"cron_token:hunter2\nlisten: :1", 1, "space after the colon"},
		{"listen: :1\ncron_token:hunter2\ntasks:", 2, "space after the colon"},
		{"cron_token:hunter2", 1, "space after each colon"},
		{"{cron_token:hunter2}", 1, "did you mean `cron_token`?"},
		{"cron_token: *hunter2", 1, "put it in quotes"},
		{"cron_token: &hunter2", 1, "put the value in quotes"},
		{"cron_token: !hunter2", 1, "put the value in quotes"},
		{"cron_token: a${hunter2", 1, "$${"},
		{"database: postgres://u:hunter2@h/d", 1, "mysql://"},
		{"database: mysql://u:hunter2/x@h/d", 1, "%2F"},
		{"retention: ${PRIVATE}", 1, `"${PRIVATE}" is not a duration`},
		{task + "    http: {url: 'ftp://u:hunter2@h'}", 3, "not an HTTP URL"},
		{task + "    http:\n      url: http://x\n      headers: {Authorization:Bearer hunter2}", 5, "write Name: value"},
		{shell + "    source: mysql://u:hunter2@h/d", 4, "under `sources:`"},

		{"\ndatabse: x", 2, "unknown key `databse`; did you mean `database`?"},
		{"Listen: :1", 1, "did you mean `listen`?"},
		{shell + "    timeuot: 1m", 4, "did you mean `timeout`?"},
		{shell + "    colour: red", 4, "write one of: command, http"},
		{shell + "    backoff: [1m]", 4, "`backoff` goes under the task's `items:`"},
		{shell + "    exhausted_after: 2", 4, "goes under the task's `items:`"},
		{shell + "    done: x", 4, "goes under the task's `items:`"},
		{shell + "    command: y", 4, "duplicate key `command`, first on line 3"},
		{shell + "  a: {command: y}", 4, "duplicate key `a`, first on line 2"},

		{"cron_token: ${NO_SUCH_THING}", 1, "NO_SUCH_THING is not set"},
		{"cron_token: ${A:-b}", 1, "with no default"},
		{"env_file: gone.env", 1, "there is no gone.env"},
		{"listen: 8080", 1, "127.0.0.1:8080"},
		{"base_url: ops.example.com", 1, "https://"},
		{"trusted_proxies:\n  - ::1\n  - proxy", 3, "10.0.0.0/8"},
		{"timezone: Europe/Praha", 1, "IANA"},
		{"timezone: Local", 1, "IANA"},
		{"retention: 30", 1, "7d"},
		{"retention: 0s", 1, "above zero"},
		{"retention: -1h", 1, "above zero"},
		{"retention: 999999999d", 1, "not a duration"},
		{shell + "    timeout: 5 minutes", 4, "or none"},
		{shell + "    on_lock_error: stop", 4, "run, skip"},
		{shell + "    lock: ' feeds'", 4, "no space around it"},
		{shell + "    params: {token: x}", 4, "cannot be called"},
		{shell + "    params: {dry-run: x}", 4, "letters, digits and _"},
		{shell + "    params: {days: x, DAYS: y}", 4, "rename one"},
		{shell + "    params: {p: {pattern: '('}}", 4, "regular expression"},
		{shell + "    params: {p: {default: 1x, pattern: '[0-9]'}}", 4, "does not match"},
		{shell + "    env: [A=b]", 4, "found a list"},
		{"tasks:\n  Shop.Feed: {command: x}", 2, "lower-case"},
		{"tasks:\n  belfry.mine: {command: x}", 2, "reserved"},

		{task, 2, "add `command`, `http`, `sql` or `pool`"},
		{task + "    command: ''", 3, "empty"},
		{task + "    command: [php, x]", 3, "found a list"},
		{shell + "    http: {url: 'http://x'}", 4, "already an action, `command` on line 3"},
		{task + "    http: {url: 'http://x'}\n    dir: app", 4, "adjusts a `command`"},
		{task + "    http: http://x", 3, "url:"},
		{task + "    http: {method: GET}", 3, "no `url`"},
		{task + "    http: {url: 'http://x/{item_id}'}", 3, "nothing supplies {item_id}"},
		{task + "    sql: SELECT 1", 3, "add `source:`"},
		{strings.Replace(sql, "source: shop", "source: shpo", 1) + "    sql: SELECT 1", 4,
			"unknown source `shpo`; did you mean `shop`?"},
		{sql + "    sql: []", 5, "empty"},
		{sql + "    params: {days: 1}\n    sql:\n      - SELECT ':no'\n      - SELECT :day", 8,
			"nothing supplies :day; did you mean `days`?"},
		{sql + "    sql: SELECT :age", 5, "declare it under `params:`"},
		{sql + "    sql: SELECT ?", 5, "named placeholder"},
		{sql + "    command: x\n    app_lock: {source: shop, name: x}", 6, "mysql://"},
		{items + "      batch: 1", 6, "no `select`"},
		{items + "      select: SELECT id FROM t", 7, "LIMIT :limit"},
		{items + "      select: SELECT id FROM t LIMIT 10 -- LIMIT :limit", 7, "LIMIT :limit"},
		{items + "      select: SELECT id FROM t LIMIT :limit OFFSET 5", 7, "LIMIT :limit"},
		{items + "      select: SELECT :item_id LIMIT :limit", 7, "nothing supplies :item_id"},
		{items + "      select: SELECT 1 LIMIT :limit\n      batch: 0", 8, "from 1 up"},
		{items + "      select: SELECT 1 LIMIT :limit\n      backoff: [1m, soon]", 8, `"soon"`},
		{items + "      select: SELECT 1 LIMIT :limit\n      link: https://x/", 8, "{item_id}"},
		{items + "      select: SELECT 1 LIMIT :limit\n      max_batches: 2", 8, "one level up"},
	} {
		t.Run(c.want, c.check)
	}
}

func TestAllFaultsAreToldAtOnce(t *testing.T) {
	got := strings.Split(refusal(t, "tasks:\n  a: {comand: x}\n  b: {}\nretention: 1"), "\n")
	for i, line := range got {
		got[i], _, _ = strings.Cut(line, " ")
	}
	equal(t, "places", []string{"belfry.yaml:2:", "belfry.yaml:3:", "belfry.yaml:4:"}, got)
}

func TestEachFaultNamesItsOwnFile(t *testing.T) {
	got := strings.Split(refusal(t, "retention: 1\nenv_file: app.env\nlisten: ${A}", "app.env", "\n\n\n\nA=:1 #x"), "\n")
	for i, line := range got {
		got[i], _, _ = strings.Cut(line, " ")
	}
	equal(t, "places", []string{"app.env:5:", "belfry.yaml:1:"}, got)
}

func TestANoBreakSpaceAfterTheFirstKeyIsNamed(t *testing.T) {
	got := refusal(t, "timezone:\u00a0UTC\nworkers: 1")
	if !strings.Contains(got, "belfry.yaml:1: this line has a no-break space") {
		t.Errorf("got %q", got)
	}
}

func TestHugeFilesAreRefusedInLittleMemory(t *testing.T) {
	t.Setenv("LONG", strings.Repeat("x", 64<<10))
	bomb, merges := "x-0: &a0 [x]\n", "x-0: &a0 {timeout: 1m}\n"
	for i := range 12 {
		aliases := strings.Repeat(fmt.Sprintf("*a%d,", i), 10)
		bomb += fmt.Sprintf("x-%d: &a%[1]d [%s]\n", i+1, aliases)
		merges += fmt.Sprintf("x-%d: &a%[1]d {<<: [%s]}\n", i+1, aliases)
	}
	for _, c := range []struct{ name, text, want string }{
		{"size", strings.Repeat("#", maxFileSize+1), "limit of 4 MiB"},
		{"brackets", strings.Repeat("[", maxMarks), "levels deep"},
		{"dashes", strings.Repeat("- ", maxMarks), "levels deep"},
		{"flat list", "x-a: [" + strings.Repeat("0,", 2_000_000) + "]", "limit of 100,000"},
		{"flat block", strings.Repeat("-\n", maxFileSize/2), "limit of 100,000"},
		{"flat keys", strings.Repeat("?\n", maxFileSize/2), "limit of 100,000"},
		{"documents", strings.Repeat("---\n", maxFileSize/4), "limit of 100,000"},
		{"anchors", strings.Repeat("&a ", 1<<20), "limit of 100,000"},
		{"quotes", strings.Repeat(`"" `, 1<<20), "limit of 100,000"},
		{"tags", "# a\n%TAG !a! b\n---", "belfry.yaml:2: no key takes a tag"},
		{"pattern", "tasks: {a: {command: x, params: {p: {pattern: " + strings.Repeat("(a|bc)+", 500_000) + "}}}}",
			"limit of 1000"},
		{"variables", "cron_token: " + strings.Repeat("${LONG}", 10_000), "variables put into the file"},
		{"required param", "tasks: {a: {command: x, schedule: every 1m, params: {n: {pattern: '[0-9]+'}}}}", "needs a default"},
		{"payload", "jobs: {a: {command: x, schedule: every 1m, payload: " + strings.Repeat("x", 1<<20) + "}}",
			"limit of 1 MiB"},
		{"param", "tasks: {a: {command: x, params: {p: " + strings.Repeat("x", 4<<10+1) + "}}}", "4 KiB"},
		{"closed brackets", strings.Repeat("[", 5000) + strings.Repeat("]", 5000), "levels deep"},
		{"cycle", "tasks: &a {<<: *a}", "refers to itself"},
		{"aliases", bomb, "aliases written out"},
		{"merges", merges + "tasks: {a: *a12}", "aliases written out"},
		{"long alias", "x-a: &a " + strings.Repeat("x", 1<<20) + "\nx-b: [" + strings.Repeat("*a,", 100) + "]",
			"aliases written out"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			got := refusal(t, c.text)
			runtime.ReadMemStats(&after)
			if used := (after.TotalAlloc - before.TotalAlloc) >> 20; !strings.Contains(got, c.want) || used > 128 {
				t.Errorf("got %q after allocating %d MiB, want %q", got, used, c.want)
			}
		})
	}
}
