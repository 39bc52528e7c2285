package judge

import (
	"io"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
)

// follow writes stdout in pieces of seeded sizes.
func follow(t *testing.T, okIf, errorIf *Condition, stdout string) *Judge {
	t.Helper()
	j, err := New(io.Discard, okIf, errorIf)
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, uint64(len(stdout))))
	for rest := []byte(stdout); len(rest) > 0; {
		n, _ := j.Stdout().Write(rest[:1+random.IntN(min(len(rest), 40_000))])
		rest = rest[n:]
	}
	return j
}

func brief(v Verdict) string { return strings.TrimSpace(v.Status + " " + v.Code + " " + v.Message) }

func TestTheResultIsTheObjectThatEndsTheOutput(t *testing.T) {
	const closed = `{"status":"error","message":"bank is closed"}`
	log := strings.Repeat("a line of the log\n", 200_000)
	rows := strings.Repeat("{\"id\":1},\n", 300_000)
	for stdout, want := range map[string]string{
		"{\n  \"status\": \"error\",\n  \"message\": \"bank is closed\"\n}\n": closed,
		"Warning: \"x {\r\n\uFEFF  " + closed + "\r\n\r\n":                    closed,
		"{\"cut\": [\n" + closed:                                              closed,
		"{\"first\":1}\n50%\r" + closed:                                       closed,
		log + closed:                                                          closed,
		"{\"a\":\n{\"b\":\"}\\\\\",\"c\":\"\\\"{\"}\n}":                       `{"a":{"b":"}\\","c":"\"{"}}`,

		"it said " + closed:       "",
		closed + "\nbye":          "",
		"[\n" + closed + "\n]":    "",
		"{status: error}":         "",
		closed + "\n" + log + "}": "",
	} {
		v := follow(t, nil, nil, stdout).Command(Verdict{Status: OK})
		if string(v.Result) != want || (v.Status == Failed) != (want == closed) {
			t.Errorf("%.80q: %s, with the result %s; want %s", stdout, brief(v), v.Result, want)
		}
	}

	long := log + "{\"status\":\"error\",\"message\":\"too many\",\"rows\":[\n" + rows + "{}]}\n"
	if v := follow(t, nil, nil, long).Command(Verdict{Status: OK}); brief(v) != "error error too many" || v.Result != nil {
		t.Errorf("a long result: %s", brief(v))
	}
}

func TestConditions(t *testing.T) {
	const (
		unmet     = "error unexpected_answer ok_if does not match: "
		forbidden = "error unexpected_answer error_if matches: "
		page      = "<html><title>Shop</title>\n<h1>Down for <i>maintenance</i></h1>\n</html>\n"
	)
	done := &Condition{Output: "^Done$"}
	success := &Condition{JSON: []byte(`{"success": true, "data": {"n": 1, "tags": ["é"]}}`)}
	both := &Condition{Output: "FAILED", JSON: []byte(`{"ok": false}`)}
	for _, c := range []struct {
		okIf, errorIf *Condition
		stdout, want  string
	}{
		{done, nil, "working\nDone\nbye\n", "ok"},
		{done, nil, "\uFEFF\x1b[32mDone\x1b[0m\r\n", "ok"},
		{done, nil, "working\nNot Done\n\n", unmet + "Not Done"},
		{done, nil, "", unmet + "there is no output"},
		{done, nil, page, unmet + "Shop: Down for maintenance"},
		{done, nil, `{"status":"skipped"}`, "skipped"},
		{done, nil, `{"status":"error","code":"own","message":"no"}`, "error own no"},
		{success, nil, `{"data":{"tags":["\u00e9"],"x":0,"n":1.0},"success":true}`, "ok"},
		{success, nil, `{"success":"true","data":{"n":1,"tags":["é"]}}`,
			unmet + `{"success":"true","data":{"n":1,"tags":["é"]}}`},
		{success, nil, `{"success":true,"data":null}`, unmet + `{"success":true,"data":null}`},
		{success, nil, "true", unmet + "true"},
		{both, nil, `{"ok":false}`, unmet + `{"ok":false}`},
		{nil, both, `{"ok":false,"more":true}`, forbidden + `{"ok":false,"more":true}`},
		{nil, both, "one\n  2 FAILED, 3 sent\nthree", forbidden + "2 FAILED, 3 sent"},
		{nil, both, `{"ok":true}`, "ok"},
		{nil, nil, `{"status":"ERROR","message":"no"}`, "error error no"},
		{nil, nil, `{"status":"Failed","more":true}`, `error error the result's status is "Failed"`},
		{nil, both, `{"status":"fail","code":"own","message":"no"}`, "error own no"},
		{nil, both, `{"status":"failure","ok":false}`, forbidden + `{"status":"failure","ok":false}`},
		{nil, nil, `{"status":"failover","payment":{"status":"failed"}}`, "ok"},
		{&Condition{JSON: []byte(`{"found":true}`)}, nil, `{"found":true,"status":"failed"}`, "ok"},
		{done, both, "FAILED\nDone", forbidden + "FAILED"},
		{nil, &Condition{Output: `a\nb`}, "x\ny a\nb", forbidden + "y a"},
		{&Condition{JSON: []byte(`{"id":9007199254740993}`)}, nil, `{"id":9007199254740992}`, unmet + `{"id":9007199254740992}`},
	} {
		v := follow(t, c.okIf, c.errorIf, c.stdout).HTTP(Verdict{Status: OK})
		if brief(v) != c.want || v.More {
			t.Errorf("%q: got %q, want %q", c.stdout, brief(v), c.want)
		}
	}
}

func TestAPatternIsNotMisledWhereTheOutputIsCut(t *testing.T) {
	errorIf := &Condition{Output: "^ERROR$"}
	for _, cut := range []int{searchWindow, 2 * searchWindow} {
		for shift := -6; shift <= 1; shift++ {
			before := strings.Repeat("x", cut+shift-1)
			after := strings.Repeat("x", 2*searchWindow)
			for middle, want := range map[string]string{"\nERROR\n": Failed, "xERROR\n": OK, "\nERRORx": OK} {
				if v := follow(t, nil, errorIf, before+middle+after).Command(Verdict{Status: OK}); v.Status != want {
					t.Errorf("%q at %d%+d: %.80s", middle, cut, shift, brief(v))
				}
			}
		}
	}
}

func TestMemoryDoesNotFollowTheOutput(t *testing.T) {
	j := follow(t, &Condition{Output: "never"}, &Condition{Output: "disk full"}, "")
	lines := []byte(strings.Repeat("{ a line of the log\n", 5000))
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	for i := range 100 {
		_, _ = j.Stdout().Write(lines)
		_, _ = j.Stderr().Write(lines)
		if i == 50 {
			_, _ = io.WriteString(j.Stderr(), "backup: disk full\n")
		}
	}
	runtime.GC()
	runtime.ReadMemStats(&after)

	if kept := int64(after.HeapAlloc) - int64(before.HeapAlloc); kept > 6<<20 {
		t.Errorf("it keeps %d MiB of 20", kept>>20)
	}
	if got := brief(j.Command(Verdict{Status: OK})); got != "error unexpected_answer error_if matches: backup: disk full" {
		t.Errorf("got %q", got)
	}
}

func TestAnErrorOutlastsALongProgressBar(t *testing.T) {
	for _, bar := range []string{"\r 5/9 [====>---]  55%", " 5/9 [====>---]  55%\n"} {
		j := follow(t, nil, nil, "")
		_, _ = io.WriteString(j.Stderr(), "bank is closed\n"+strings.Repeat(bar, 20_000))
		if got := j.ErrorText(); got != "bank is closed" {
			t.Errorf("%q: got %q", bar, got)
		}
	}
}

func TestAFaultyConditionIsRefused(t *testing.T) {
	for _, c := range []Condition{{}, {Output: "("}, {JSON: []byte("[1]")}, {JSON: []byte("{}")}} {
		if c.Validate() == nil {
			t.Errorf("%q is accepted", c)
		}
	}
}
