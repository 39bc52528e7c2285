package e2e

import (
	"bytes"
	"context"
	"debug/elf"
	"debug/gosym"
	byteorder "encoding/binary"
	"errors"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

// secondsFrom1885 is what time.Now adds to the kernel's Unix time, since a time.Time counts from 1885.
const secondsFrom1885 = 2682288000

// withWrongClock copies the built binary and shifts that one number in time.Now. Linux has
// no namespace for the wall clock, and a static binary loads no library that could fake it.
func withWrongClock(t *testing.T, skew time.Duration) string {
	t.Helper()
	program, err := os.ReadFile(binary)
	check(t, err)
	file, err := elf.NewFile(bytes.NewReader(program))
	check(t, err)
	text := file.Section(".text")
	lines, err := file.Section(".gopclntab").Data()
	check(t, err)
	symbols, err := gosym.NewTable(nil, gosym.NewLineTable(lines, text.Addr))
	check(t, err)
	now := symbols.LookupFunc("time.Now")
	code := program[text.Offset+now.Entry-text.Addr:][:now.End-now.Entry]

	number := byteorder.LittleEndian.AppendUint32(nil, secondsFrom1885)
	if n := bytes.Count(code, number); n != 1 {
		t.Fatalf("time.Now has the number %d times, want once: this Go compiles it in another way", n)
	}
	shifted := byteorder.LittleEndian.AppendUint32(nil, uint32(secondsFrom1885+int64(skew.Seconds())))
	copy(code, bytes.Replace(code, number, shifted, 1))
	path := filepath.Join(t.TempDir(), "belfry")
	// A process that another test forks meanwhile would keep the file open for writing, and it could not be run.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	check(t, os.WriteFile(path, program, 0o700))
	return path
}

// serveOnHost starts a node with a host name of its own, in a UTS namespace, and a clock that is off by skew.
func (s *site) serveOnHost(name string, skew time.Duration) *node {
	t := s.t
	t.Helper()
	onHost := func(args ...string) *exec.Cmd {
		cmd := s.command(context.Background())
		cmd.Path = "/bin/sh"
		cmd.Args = append([]string{"sh", "-c", `hostname "$0" && exec "$@"`, name}, args...)
		cmd.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWUTS,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
		}
		return cmd
	}
	if err := onHost("true").Run(); err != nil {
		dbtest.Skip(t, "this test needs user namespaces and the program hostname: "+err.Error())
	}
	n := s.serveCommand(onHost(withWrongClock(t, skew), "serve"))

	// Go's HTTP server dates its answers by the process's own clock.
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, n.url+"/healthz", nil)
	check(t, err)
	response, err := client.Do(request)
	check(t, err)
	date, err := http.ParseTime(response.Header.Get("Date"))
	check(t, errors.Join(err, response.Body.Close()))
	wantAbout(t, "the clock of "+name, date, time.Now().Add(skew))
	return n
}

func wantAbout(t *testing.T, what string, got, want time.Time) {
	t.Helper()
	if got.Sub(want).Abs() > 10*time.Minute {
		t.Fatalf("%s is %s, want about %s", what, got, want)
	}
}

type placedRun struct {
	Node, Status string
	StartedAt    time.Time `json:"started_at"`
}

// The clocks are on different days from the database's, and from each other.
func TestTwoHostsWithWrongClocksShareOneDatabase(t *testing.T) {
	t.Parallel()
	s := newSite(t, func() string { return dbtest.MySQL(t) })
	gate := s.newGate("feed")
	s.configure(`
node_timeout: ` + nodeTimeout.String() + `
tasks:
  feed: {command: sh feed.sh, lock_ttl: 1m}
  beat: {command: "true", schedule: every 1s}
  pay: {command: 'echo "$BELFRY_DATE" >> paid', once_per_date: success}
  mail: {command: "true", at_most_once_per: 20h}
jobs:
  later: {command: "true"}
`)
	began := time.Now()
	behind := s.serveOnHost("web1", -26*time.Hour)
	held := behind.triggerAside("feed")
	feedID := gate.awaitRun(1)
	ahead := s.serveOnHost("web2", 26*time.Hour)
	delayed := s.enqueue("later", "{}", "--delay", "1h")

	// The host that is ahead must take neither the node nor its lock for expired, however long it looks.
	joined := time.Now()
	beats := func() []placedRun { return list[placedRun](ahead, "/runs?task=beat&status=ok&limit=1000") }
	dbtest.Eventually(t, "node_timeout to pass", func() bool {
		newest := beats()
		return len(newest) > 0 && newest[0].StartedAt.After(joined.Add(nodeTimeout+time.Second))
	})
	skipped := ahead.trigger("feed").want(t, 200, "skipped already_running")
	wantText(t, "the skip", get[run](ahead, "/runs/"+skipped.RunID.String()).Message, "on web1:")
	feed := get[placedRun](ahead, "/runs/"+feedID)
	wantText(t, "the held run", feed.Status+" on "+feed.Node, "running on web1:")

	fired := beats()
	if most := int(time.Since(began).Seconds()) + 1; len(fired) > most {
		t.Errorf("a schedule of every 1s fired %d times in %d s", len(fired), most)
	}
	for _, r := range slices.Concat(fired, []placedRun{feed}) {
		wantAbout(t, "a run's start on "+r.Node, r.StartedAt, time.Now())
	}
	if j := get[job](ahead, "/jobs/"+delayed); j.Status != "pending" {
		t.Errorf("a job that is due in an hour is %s", j.Status)
	}

	behind.trigger("mail").want(t, 200, "ok")
	ahead.trigger("mail").want(t, 200, "ok ran_recently")
	dayBefore := time.Now().UTC().Format(time.DateOnly)
	behind.trigger("pay").want(t, 200, "ok")
	again := ahead.trigger("pay")
	if time.Now().UTC().Format(time.DateOnly) == dayBefore {
		again.want(t, 200, "skipped already_ran")
		wantSet(t, "dates paid", s.lines("paid"), dayBefore)
	}

	// Both nodes are on one address, so the session goes to each, as it would through a load balancer.
	jar, err := cookiejar.New(nil)
	check(t, err)
	browser := &http.Client{Jar: jar, Timeout: patience}
	signedIn, err := browser.PostForm(behind.url+"/login", url.Values{"username": {"admin"}, "password": {s.password}})
	check(t, err)
	check(t, signedIn.Body.Close())
	nodesPage := func(n *node) string {
		response, err := browser.Get(n.url + "/nodes")
		check(t, err)
		body, err := io.ReadAll(response.Body)
		check(t, errors.Join(err, response.Body.Close()))
		return string(body)
	}
	for _, n := range []*node{behind, ahead} {
		wantText(t, "the nodes", nodesPage(n), "web1:", "web2:", "feed #"+feedID)
	}

	behind.kill()
	<-held
	dbtest.Eventually(t, "the run to be recovered", func() bool { return get[run](ahead, "/runs/"+feedID).Status != "running" })
	wantText(t, "the recovered run", get[run](ahead, "/runs/"+feedID).Message, "node web1:")
	wantText(t, "the nodes", nodesPage(ahead), "web1:", "Declared dead")
	gate.open()
}
