package action_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/runner/action"
)

// servePHP serves a page through php-cgi, which shows its errors as HTML.
func servePHP(t *testing.T, code string) string {
	program, err := exec.LookPath("php-cgi")
	if err != nil {
		dbtest.Skip(t, "php-cgi is not installed")
	}
	path := filepath.Join(t.TempDir(), "a.php")
	if err := os.WriteFile(path, []byte("<?php "+code), 0o600); err != nil {
		t.Fatal(err)
	}
	handler := &cgi.Handler{
		Path: program, Args: []string{"-n", "-d", "display_errors=1", "-d", "html_errors=1"},
		Env: []string{"SCRIPT_FILENAME=" + path, "REDIRECT_STATUS=200"}, Stderr: io.Discard,
	}
	return serve(t, handler.ServeHTTP)
}

func TestWhatPHPAnswers(t *testing.T) {
	const (
		closed = `{"status":"error","message":"bank is closed"}`
		throws = `throw new RuntimeException("no zip");`
	)
	done := &action.Condition{Output: "^Done$"}
	for _, c := range []struct {
		code string
		okIf *action.Condition
		want action.Outcome
	}{
		{`echo $a, '` + closed + `';`, nil, withResult(failed("error", "bank is closed"), closed)},
		{`echo $a, "Done";`, nil, ok},
		{throws, nil, failed("php_fatal", "RuntimeException: no zip")},
		{throws, done, failed("php_fatal", "RuntimeException: no zip")},
		{`echo "Done\n";` + throws, done, ok},
		{`http_response_code(500);` + throws, nil, failed("http_500", "RuntimeException: no zip")},
		{`register_shutdown_function(fn () => print('{"n":1}'));` + throws, nil, withResult(ok, `{"n":1}`)},
		{`register_shutdown_function(fn () => print(str_repeat("footer\n", 500000)));` + throws, nil,
			failed("php_fatal", "RuntimeException: no zip")},
	} {
		url := servePHP(t, c.code)
		got, _ := run(t, action.HTTP{URL: url, OKIf: c.okIf}, action.Input{})
		wantOutcome(t, c.code, got, c.want)
	}
}

func TestOKExitListsTheSuccesses(t *testing.T) {
	for script, want := range map[string]action.Outcome{
		"exit 24":                  ok,
		"exit 65":                  ok,
		"exit 0":                   failed("exit_0", "exit status 0"),
		"exit 23":                  failed("exit_23", "exit status 23"),
		"echo FAILED >&2; exit 24": failed("unexpected_answer", "error_if matches: FAILED"),
	} {
		got, _ := run(t, action.Command{Script: script, OKExit: []int{24, 65}, ErrorIf: &action.Condition{Output: "FAIL"}},
			action.Input{})
		wantOutcome(t, script, got, want)
	}
}

func TestAnErrorOnStdoutIsQuotedWithTheExitStatus(t *testing.T) {
	got, _ := run(t, action.Command{Script: "echo starting; echo bank is closed; exit 1"}, action.Input{})
	wantOutcome(t, "plain stdout", got, failed("exit_1", "exit status 1; last output: bank is closed"))
}

func TestAFaultyConditionRunsNothing(t *testing.T) {
	got, output := run(t, action.Command{Script: "echo ran", OKIf: &action.Condition{}}, action.Input{})
	wantOutcome(t, "no pattern", got, failed("start", "ok_if: a condition needs output or json"))
	if output != "" {
		t.Errorf("it printed %q", output)
	}
}

func TestAFailedCommandIsToldWhatItDidNotInherit(t *testing.T) {
	for _, name := range []string{"DB_USER", "DB_PASSWORD", "TENANT", "BRAND"} {
		t.Setenv(name, "shop")
	}
	a := action.Command{
		Script: `echo "$DB_USER,$TENANT"; false`, Hide: []string{"shop"}, Env: map[string]string{"BRAND": "shop"},
	}
	_, output := run(t, a, action.Input{})
	if !strings.HasPrefix(output, "shop,\n\n[belfry: the command did not inherit TENANT, since") {
		t.Errorf("the output is %q", output)
	}
}

func TestAPayloadBodyIsTheSameOnEachAttempt(t *testing.T) {
	a := action.HTTP{Body: action.PayloadBody, URL: serve(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, "%s %s", r.Header.Get("Idempotency-Key"), body)
	})}
	for attempt := 1; attempt <= 2; attempt++ {
		in := action.Input{RunID: int64(attempt), Attempt: attempt, IdempotencyKey: "k", Payload: []byte(`{"id":7}`)}
		if _, got := run(t, a, in); got != `k {"id":7}` {
			t.Errorf("attempt %d sent %q", attempt, got)
		}
	}
}

func BenchmarkHTTP(b *testing.B) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"status":"ok"}`)
	}))
	defer server.Close()
	b.ReportAllocs()
	for b.Loop() {
		if out := action.Run(b.Context(), action.HTTP{URL: server.URL}, action.Input{}, 0); out.Status != action.OK {
			b.Fatal(out)
		}
	}
}
