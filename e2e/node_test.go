package e2e

import (
	"context"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"time"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

// A node is a running `belfry serve`.
type node struct {
	*site
	url     string
	logFile string
	process *os.Process
	exited  chan struct{}
	killed  bool
	err     error // how it exited; read after exited is closed
}

var listening = regexp.MustCompile(`Belfry is listening on (http://[\d.]+:\d+)\S*\n`)

// serve starts a node and returns once it listens. When the test ends the node
// must stop cleanly, with no secret in its log, which a failed test shows.
func (s *site) serve() *node {
	s.t.Helper()
	return s.serveCommand(s.command(context.Background(), "serve"))
}

// serveCommand is serve for a command that the test has adjusted.
func (s *site) serveCommand(cmd *exec.Cmd) *node {
	s.t.Helper()
	log, err := os.CreateTemp(s.t.TempDir(), "log")
	check(s.t, err)
	defer log.Close()

	cmd.Stdout, cmd.Stderr = log, log
	check(s.t, cmd.Start())
	n := &node{site: s, logFile: log.Name(), process: cmd.Process, exited: make(chan struct{})}
	go func() {
		n.err = cmd.Wait()
		close(n.exited)
	}()
	s.t.Cleanup(n.cleanUp)

	dbtest.Eventually(s.t, "belfry serve to listen", func() bool {
		select {
		case <-n.exited:
			s.t.Fatal("belfry serve ended before it listened")
		default:
		}
		return listening.MatchString(n.log())
	})
	n.url = listening.FindStringSubmatch(n.log())[1]
	return n
}

func (n *node) log() string {
	text, err := os.ReadFile(n.logFile)
	check(n.t, err)
	return string(text)
}

func (n *node) awaitLog(text string) {
	n.t.Helper()
	dbtest.Eventually(n.t, "the log to say "+text, func() bool { return strings.Contains(n.log(), text) })
}

// kill is kill -9.
func (n *node) kill() {
	_ = n.process.Kill() // it may have ended by itself
	<-n.exited
	n.killed = true
}

// stop sends SIGTERM and expects a clean exit.
func (n *node) stop() {
	n.t.Helper()
	_ = n.process.Signal(syscall.SIGTERM) // if it has ended, n.err tells how
	n.awaitExit()
}

// awaitExit expects a clean exit of a node that has had its SIGTERM.
func (n *node) awaitExit() {
	n.t.Helper()
	select {
	case <-n.exited:
		if n.err != nil {
			n.t.Errorf("belfry serve: %v", n.err)
		}
	case <-time.After(patience):
		n.t.Error("belfry serve did not stop on SIGTERM")
		n.kill()
	}
}

func (n *node) cleanUp() {
	if n.t.Failed() {
		n.kill() // a run may still be held at a gate
	}
	if !n.killed {
		n.stop()
	}
	log := n.log()
	for _, forbidden := range []string{n.cronToken, n.apiToken, n.password, "database is locked", "SQLITE_BUSY", "panic"} {
		if strings.Contains(log, forbidden) {
			n.t.Errorf("the log contains %q", forbidden)
		}
	}
	if n.t.Failed() {
		n.t.Logf("the end of the log of %s:\n%s", n.url, log[max(0, len(log)-6000):])
	}
}
