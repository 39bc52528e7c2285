package pool_test

import (
	"encoding/json"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/belfry-cron/belfry/internal/dbtest"
	"github.com/belfry-cron/belfry/runner/action"
	"github.com/belfry-cron/belfry/runner/pool"
)

func TestTheCallLine(t *testing.T) {
	t.Parallel()
	in := action.Input{
		Task: "mail", JobID: 7, Attempt: 3, MaxAttempts: 5, IdempotencyKey: "job-7", Payload: []byte("{\n\"do\": \"echo\"}"),
		Retried: &action.Retry{At: time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC), FirstAttempt: 3},
	}
	out := newPool(t, pool.Options{}).Do(t.Context(), in)

	got := regexp.MustCompile(`"call":"\w{26}"`).ReplaceAllString(string(out.Result), `"call":"ID"`)
	want := `{"got":{"call":"ID","task":"mail","run_id":null,"date":null,"item_id":null,"job_id":7,"attempt":3,"params":{},` +
		`"payload":{"do":"echo"},"fence":null,"idempotency_key":"job-7","max_attempts":5,` +
		`"retried":{"at":"2026-03-02T12:00:00Z","first_attempt":3}}}`
	if got != want {
		t.Errorf("the worker got\n%s, want\n%s", got, want)
	}
}

func TestTheFieldsOfAnAnswer(t *testing.T) {
	t.Parallel()
	p := newPool(t, pool.Options{})
	for fields, want := range map[string]action.Outcome{
		`,"more":true`: {Status: action.OK, More: true},
		`,"status":"error","message":"no such order","permanent":true`: {
			Status: action.Failed, Code: action.CodeError, Message: "no such order", Permanent: true,
		},
		`,"status":"error","message":"m","retry_in":1.5,"next_payload":{"step":2}`: {
			Status: action.Failed, Code: action.CodeError, Message: "m",
			RetryIn: new(1500 * time.Millisecond), NextPayload: json.RawMessage(`{"step":2}`),
		},
		`,"status":"later","retry_in":"30s"`: {Status: action.Later, RetryIn: new(30 * time.Second)},
		`,"status":"later","retry_in":0,"uses_attempt":true`: {
			Status: action.Later, RetryIn: new(time.Duration(0)), UsesAttempt: true,
		},
		`,"status":"later","retry_in":"soon"`:                  {Status: action.Later},
		`,"status":"skipped","reason":"paid","next_payload":1`: {Status: action.Skipped, Reason: "paid"},
	} {
		if diff := cmp.Diff(want, p.call("", fields), cmpopts.IgnoreFields(action.Outcome{}, "Result")); diff != "" {
			t.Errorf("%s (-want +got):\n%s", fields, diff)
		}
	}
}

func TestAWorkerCanAskToRetire(t *testing.T) {
	t.Parallel()
	p := newPool(t, pool.Options{})
	first := p.pid("")
	if out := p.call("", `,"retire":true`); out.Status != action.OK || strings.Contains(string(out.Result), "retire") {
		t.Errorf("got %+v", out)
	}
	awaitGone(t, first)
}

func TestWhatAWorkerPrintsIsTheOutputOfThatCallAlone(t *testing.T) {
	t.Parallel()
	p := newPool(t, pool.Options{Size: 1})
	p.pid("")
	for range 50 {
		var loud, quiet action.Output
		in := input("print", "")
		in.Output = &loud
		if out := p.Do(t.Context(), in); out.Status != action.OK {
			t.Fatalf("junk before the answer gave %+v", out)
		}
		in = input("", "")
		in.Output = &quiet
		p.Do(t.Context(), in)

		stdout, found := cutOut(string(loud.Bytes()), "a warning")
		if !found || stdout != "{not json}\n{\"status\":\"error\"}\n\xff junk\n" || quiet.Written() > 0 {
			t.Fatalf("the outputs are %q and %q", loud.Bytes(), quiet.Bytes())
		}
	}
}

func cutOut(text, part string) (rest string, found bool) {
	before, after, found := strings.Cut(text, part)
	return before + after, found
}

func TestConditionsJudgeACall(t *testing.T) {
	t.Parallel()
	checked := pool.Checked{
		Pool:    newPool(t, pool.Options{}).Pool,
		OKIf:    &action.Condition{JSON: json.RawMessage(`{"success":true}`)},
		ErrorIf: &action.Condition{Output: "^a warning"},
	}
	wantFailure(t, checked.Do(t.Context(), input("", `,"success":false`)), "unexpected_answer", `"success":false`)
	wantFailure(t, checked.Do(t.Context(), input("print", `,"success":true`)), "unexpected_answer", "a warning")
	if out := checked.Do(t.Context(), input("", `,"success":true`)); out.Status != action.OK {
		t.Errorf("got %+v", out)
	}
}

func TestABrokenWorkerFailsOnlyItsOwnCall(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ do, code, text string }{
		{"die", pool.CodeWorkerExit, "Allowed memory size of 8 bytes exhausted"},
		{"other", pool.CodeProtocol, "it answered for another call"},
		{"midline", pool.CodeProtocol, "on a line of its own"},
		{"limit and hang", action.CodeTimeout, "timed out after 10ms"},
	} {
		t.Run(c.do, func(t *testing.T) {
			t.Parallel()
			p := newPool(t, pool.Options{Size: 1})
			broken := p.pid("")
			wantFailure(t, p.call(c.do, ""), c.code, c.text)
			awaitGone(t, broken)
			p.pid("")
		})
	}
}

func TestAWorkerThatNeverReadsTimesOut(t *testing.T) {
	t.Parallel()
	p := newPool(t, pool.Options{Script: `echo '{"ready":1}'; sleep 600`})
	large := input("", strings.Repeat("x", 1<<20))
	wantFailure(t, action.Run(t.Context(), p.Pool, large, 200*time.Millisecond), action.CodeTimeout, "never read the call")
}

func TestAWorkersLimitsHoldAlsoWithoutItsAnswer(t *testing.T) {
	t.Parallel()
	if out := newPool(t, pool.Options{}).call("limit and hang", ""); out.MaxAttempts != 4 {
		t.Errorf("got %+v, want 4 attempts", out)
	}
}

func TestAWorkerCanLiftTheTimeout(t *testing.T) {
	t.Parallel()
	// On a busy machine the timeout may come before the worker's line, so it grows until it does not.
	timeout := 100 * time.Millisecond
	dbtest.Eventually(t, "a call that outlasts its timeout", func() bool {
		timeout *= 2
		p := newPool(t, pool.Options{})
		lifted := make(chan action.Outcome)
		go func() { lifted <- action.Run(t.Context(), p.Pool, input("lift and wait", ""), timeout) }()
		for range 2 {
			wantFailure(t, action.Run(t.Context(), p.Pool, input("wait", ""), timeout), action.CodeTimeout, "timed out")
		}
		p.touch("go")
		return (<-lifted).Status == action.OK
	})
}

// Not parallel, as it measures this process's memory.
func TestALineOf200MBCostsNoMemory(t *testing.T) {
	p := newPool(t, pool.Options{})
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	p.pid("flood")
	runtime.ReadMemStats(&after)
	if grown := (after.HeapSys - before.HeapSys) >> 20; grown > 64 {
		t.Errorf("the heap grew by %d MiB", grown)
	}
}
