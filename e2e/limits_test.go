package e2e

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

const limitedWork = `
tasks:
  greet: {command: 'echo ran >>worked', params: {name: ""}}
jobs:
  store: {command: 'wc -c >>worked'}
`

// jsonOfSize is a JSON string of exactly size bytes.
func jsonOfSize(size int) string { return `"` + strings.Repeat("x", size-2) + `"` }

func nestedJSON(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

// endless repeats a byte, so only a reader that gives up comes to an end.
type endless byte

func (e endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = byte(e)
	}
	return len(p), nil
}

func TestAFileOverALimitIsRefused(t *testing.T) {
	t.Parallel()
	s := newSite(t, func() string { return dbtest.SQLite(t) })
	var aliases strings.Builder
	aliases.WriteString("x-0: &a0 [x]\n")
	for i := range 12 {
		fmt.Fprintf(&aliases, "x-%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 10))
	}
	for want, text := range map[string]string{
		"limit of 4 MiB":   strings.Repeat("#", 4<<20+1),
		"limit of 100,000": "x-a: [" + strings.Repeat("0,", 2_000_000) + "]",
		"32 levels":        "x-a: " + nestedJSON(20_000),
		"limit of 32 MiB":  aliases.String(),
		"limit of 1 MiB":   "jobs: {a: {command: x, schedule: every 1m, payload: " + jsonOfSize(1<<20+1) + "}}",
		"4 KiB":            "tasks: {a: {command: x, params: {p: " + strings.Repeat("x", 4<<10+1) + "}}}",
	} {
		s.write("belfry.yaml", text)
		s.belfry("check").want(t, 1, "belfry.yaml", want)
	}
	s.belfry("check", "--config", "/dev/zero").want(t, 1, "limit of 4 MiB")
}

func TestTheCommandLineRefusesInputOverALimit(t *testing.T) {
	t.Parallel()
	s := newSite(t, func() string { return dbtest.SQLite(t) })
	s.configure(limitedWork)
	piped := func(head string, filler endless, args ...string) exit {
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		defer cancel()
		cmd := s.command(ctx, args...)
		cmd.Stdin = io.MultiReader(strings.NewReader(head), filler)
		out, _ := cmd.CombinedOutput() // the exit code tells
		return exit{code: cmd.ProcessState.ExitCode(), stderr: string(out)}
	}
	const good = `{"type":"store"}` + "\n"
	piped(`"`, 'x', "enqueue", "store", "-").want(t, 2, "limit of 1 MiB")
	piped(good+`{"type":"store","payload":"`, 'x', "import", "jobs", "-").want(t, 2, "line 2", "limit of 1 MiB")
	piped(good+`{"type":"store","payload":`, '[', "import", "jobs", "-").want(t, 2, "line 2", "depth")
	s.belfry("enqueue", "store", nestedJSON(20_000)).want(t, 2, "depth")
	s.belfry("run", "greet", "--param", "name="+strings.Repeat("x", 4<<10+1)).want(t, 2, "4 KiB")

	s.belfry("run", "greet", "--param", "name="+strings.Repeat("x", 4<<10)).want(t, 0)
	s.belfry("tick").want(t, 0)
	wantSet(t, "work done", s.lines("worked"), "ran")
}

func TestTheAPIRefusesInputOverALimit(t *testing.T) {
	t.Parallel()
	s := newSite(t, func() string { return dbtest.SQLite(t) })
	s.configure(limitedWork)
	n := s.serve()
	jobWith := func(payload string) string { return `{"type":"store","payload":` + payload + `}` }
	long := strings.Repeat("x", 4<<10+1)
	for _, c := range []struct {
		path, body string
		status     int
		want       string
	}{
		{"/api/v1/jobs", "[" + strings.Repeat(jobWith(jsonOfSize(1<<20))+",", 8), 413, "8 MiB"},
		{"/api/v1/jobs", jobWith(jsonOfSize(1<<20 + 1)), 413, "1 MiB"},
		{"/api/v1/jobs", strings.Repeat(jobWith("1"), 1001), 413, "1000"},
		{"/api/v1/jobs", jobWith(nestedJSON(20_000)), 400, "depth"},
		{"/cron/greet", "name=" + long, 400, "4 KiB"},
		{"/cron/greet", "name=" + strings.Repeat("x", 8<<20), 413, "8 MiB"},
	} {
		// MultiReader hides the length, so the server has to count.
		req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, n.url+c.path, io.MultiReader(strings.NewReader(c.body)))
		check(t, err)
		req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		req.Header.Set("Authorization", "Bearer "+s.apiToken)
		if strings.HasPrefix(c.path, "/cron") {
			req.Header.Set("Authorization", "Bearer "+s.cronToken)
		}
		resp, err := client.Do(req)
		check(t, err)
		body, err := io.ReadAll(resp.Body)
		check(t, err)
		check(t, resp.Body.Close())
		if resp.StatusCode != c.status || !strings.Contains(string(body), c.want) {
			t.Errorf("%s with %.40s: got %s %.200s, want %d and %q", c.path, c.body, resp.Status, body, c.status, c.want)
		}
	}
	if jobs, runs := list[job](n, "/jobs"), list[run](n, "/runs"); len(jobs)+len(runs) > 0 {
		t.Errorf("refused requests left %d jobs and %d runs", len(jobs), len(runs))
	}
}

func TestInboxRowsOverALimitFailAndHoldUpNothing(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		s.configure(limitedWork)
		n := s.serve()
		app := openShop(t, s.database)
		for _, payload := range []string{jsonOfSize(1<<20 + 1), nestedJSON(20_000), jsonOfSize(1 << 20)} {
			app.exec("INSERT INTO belfry_inbox (type, payload) VALUES ('store', ?)", payload)
		}
		n.awaitJob("status=completed", "the job with the largest payload", func(job) bool { return true })
		for _, why := range []string{"limit of 1 MiB", "depth"} {
			n.awaitJob("status=failed", "a job refused for "+why, func(j job) bool { return strings.Contains(j.LastError, why) })
		}
		wantSet(t, "bytes worked", strings.Fields(strings.Join(s.lines("worked"), " ")), "1048576")
	})
}
