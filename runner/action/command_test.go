package action_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/belfry-cron/belfry/runner/action"
)

func TestCommandOutcomes(t *testing.T) {
	for script, want := range map[string]action.Outcome{
		`echo fine; echo warning >&2`:            ok,
		`exit 3`:                                 failed("exit_3", "exit status 3"),
		`printf 'one\r\ntwo\r\n \n' >&2; exit 1`: failed("exit_1", "two"),
		`echo bad row >&2; exit 65`:              permanent("exit_65", "bad row"),
		`kill -9 $$`:                             failed("exit_137", "signal: killed"),
		`printf 'a\377\000😀' >&2; exit 1`:        failed("exit_1", "a\xff\x00😀"),

		`head -c 70000 /dev/zero | tr '\0' x >&2; exit 1`:      failed("exit_1", strings.Repeat("x", 16<<10)),
		`echo '{"status":"error"}'; echo later`:                ok,
		`echo '[1]'`:                                           ok,
		`printf '{"status":"error","x":"%02000000d"}' 0`:       failed("error", `the result's status is "error"`),
		`printf '\357\273\277{"n": 9007199254740993}\r\n\r\n'`: withResult(ok, `{"n":9007199254740993}`),
		`echo '{"status":"ok","more":true}'; echo no >&2; false`: withResult(
			failed("exit_1", "no"), `{"status":"ok","more":true}`),
		`echo '{"status":"error"}'; echo why >&2`:           withResult(failed("error", "why"), `{"status":"error"}`),
		`echo '{"message":"mine"}'; echo other >&2; exit 2`: withResult(failed("exit_2", "mine"), `{"message":"mine"}`),
	} {
		got, _ := run(t, action.Command{Script: script}, action.Input{})
		wantOutcome(t, script, got, want)
	}
}

func TestTheResultSetsTheOutcome(t *testing.T) {
	for result, want := range map[string]action.Outcome{
		`{"status":"ok","more":true}`: {Status: action.OK, More: true},
		`{"status":200,"more":"no"}`:  ok,

		`{"status":"skipped","reason":"already_running"}`:                  {Status: action.Skipped, Reason: "already_running"},
		`{"status":"error","code":"gone","message":"no","permanent":true}`: permanent("gone", "no"),
		`{"status":"ERROR","code":42,"message":{"zip":["is empty"]}}`:      failed("42", `{"zip":["is empty"]}`),

		`{"status":"error","message":"m","code":"` + strings.Repeat("é", 99) + `"}`: failed(strings.Repeat("é", 64), "m"),
	} {
		got, _ := run(t, action.Command{Script: "echo working; cat"}, action.Input{Payload: []byte(result)})
		wantOutcome(t, result, got, withResult(want, result))
	}
}

func TestValuesStayTextInTheShell(t *testing.T) {
	for _, id := range []string{"1; rm x", "../x", "<script>", "=1+1", "$(echo x)", "a ", "á"} {
		in := action.Input{
			Task: "feed", RunID: 5, Date: "2026-03-01", ItemID: id, Attempt: 2,
			Params: map[string]string{"max-age": id}, Payload: []byte(`{"id":1}`),
		}
		_, got := run(t, action.Command{Dir: t.TempDir(), Script: `printf '%s|' "$BELFRY_TASK" "$BELFRY_RUN_ID" "$BELFRY_DATE" \
			"$BELFRY_ATTEMPT" "${BELFRY_JOB_ID-unset}" "$BELFRY_ITEM_ID" "$BELFRY_PARAM_MAX_AGE"; cat`}, in)
		if want := "feed|5|2026-03-01|2|unset|" + id + "|" + id + `|{"id":1}`; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestSecretsAndStaleValuesAreNotInherited(t *testing.T) {
	inherited := map[string]bool{
		"BELFRY_ITEM_ID=stale":                 false,
		"BELFRY_PARAM_DAYS=stale":              false,
		"BELFRY_ADMIN_PASSWORD=x":              false,
		"TEST_TOKEN=long-t0ken":                false,
		"TEST_HEADER=Bearer long-t0ken":        false,
		"TEST_PASSWORD=p/w":                    false,
		"TEST_ADDRESS=mysql://u:p%2Fw@db/shop": false,
		"TEST_FOLDER=/tmp/www":                 true,
		"BELFRY_CONFIG=/etc/belfry.yaml":       true,
	}
	for variable := range inherited {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	inherited["GIVEN=long-t0ken"] = true
	_, env := run(t, action.Command{
		Script: "env", Hide: []string{"", "long-t0ken", "p/w"}, Env: map[string]string{"GIVEN": "long-t0ken"},
	}, action.Input{})
	for variable, want := range inherited {
		if strings.Contains(env, variable+"\n") != want {
			t.Errorf("%s: want it passed on: %t", variable, want)
		}
	}
}

func TestShellDirAndStdin(t *testing.T) {
	dir := t.TempDir()
	got, _ := run(t, action.Command{Shell: "sh -e", Dir: dir, Stdin: "given", Script: "cat >kept; false; true"},
		action.Input{Payload: []byte("{}")})
	wantOutcome(t, "sh -e", got, failed("exit_1", "exit status 1"))
	if kept, _ := os.ReadFile(filepath.Join(dir, "kept")); string(kept) != "given" {
		t.Errorf("stdin was %q", kept)
	}

	got, _ = run(t, action.Command{Script: "true"}, action.Input{Payload: make([]byte, 1<<20)})
	wantOutcome(t, "unread stdin", got, ok)

	got, _ = run(t, action.Command{Dir: dir + "/none"}, action.Input{})
	wantOutcome(t, "no folder", got, failed("start", "cannot run the command: there is no folder "+dir+"/none"))

	got, _ = run(t, action.Command{Shell: dir + "/fish"}, action.Input{})
	if got.Code != "start" || !strings.Contains(got.Message, "fish") {
		t.Errorf("no shell: %+v", got)
	}
}

func TestHugeOutputLeavesMemoryFlat(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	got, output := run(t, action.Command{Script: "printf head; head -c 200000000 /dev/zero; printf tail"}, action.Input{})
	runtime.ReadMemStats(&after)

	wantOutcome(t, "200 MB", got, ok)
	if !strings.HasPrefix(output, "head") || !strings.HasSuffix(output, "tail") || len(output) > 1<<20+100 {
		t.Errorf("kept %d bytes, or not the head and the tail", len(output))
	}
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 40<<20 {
		t.Errorf("allocated %d MiB", allocated>>20)
	}
}
