package e2e

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

type poolReport struct {
	Name, Down string
	Workers    []struct {
		PID, Calls int
		State      string
	}
}

// usePythonWorker sets the site up from the first example in the manual's page on pools.
func (s *site) usePythonWorker(moreYAML string) {
	s.t.Helper()
	page, err := os.ReadFile("../docs/pools.md")
	check(s.t, err)
	block := func(language string) string {
		return string(regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindSubmatch(page)[1])
	}
	s.configure(block("yaml") + moreYAML)
	s.write("worker.py", block("python"))
}

func needPython(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		dbtest.Skip(t, "python3 is not installed")
	}
}

func (n *node) poolAlerts() (texts []string) {
	for _, rung := range list[notification](n, "/notifications") {
		if rung.Kind == "CRON_POOL_DOWN" {
			texts = append(texts, rung.Text)
		}
	}
	return texts
}

func TestTheManualsPythonWorkerUnderTicks(t *testing.T) {
	needPython(t)
	eachEngine(t, func(t *testing.T, s *site) {
		s.usePythonWorker("  other: {command: 'true'}\ntasks: {mail.all: {pool: app}}\nworkers: 0")
		mail := s.enqueue("mail.send", `{"to": "ann@example.com"}`)
		faulty := s.enqueue("mail.send", `{}`)
		other := s.enqueue("other", `{}`)
		n := s.serve()
		s.edit("belfry.yaml", "workers: 0", "workers: 2")

		s.edit("worker.py", "def handle(call):", "def handle(call)")
		s.belfry("tick").want(t, 0, "SyntaxError")
		s.belfry("tick").want(t, 0, "SyntaxError")
		s.belfry("run", "mail.all").want(t, 1, `"code":"pool_down"`, "SyntaxError")
		n.wantJob(other, 1, "null")
		if j := get[job](n, "/jobs/"+mail); j.Status != "pending" || j.Attempts != 0 {
			t.Errorf("with its pool down the job is %+v", j)
		}
		if alerts := n.poolAlerts(); len(alerts) != 1 || !strings.Contains(alerts[0], "SyntaxError") {
			t.Errorf("the bell has %q, want the error once", alerts)
		}

		s.edit("worker.py", "def handle(call)", "def handle(call):")
		s.belfry("tick").want(t, 0)
		n.wantJob(mail, 1, `{"sent_to":"ann@example.com"}`)
		if j := get[job](n, "/jobs/"+faulty); j.Attempts != 1 || j.LastError != "KeyError('to')" {
			t.Errorf("the job with no address is %+v", j)
		}
	})
}

func TestAReloadReplacesTheWorkersAndEndsAnOutage(t *testing.T) {
	needPython(t)
	t.Parallel()
	s := newSQLiteSite(t)
	s.usePythonWorker("")
	n := s.serve()
	n.wantJob(s.enqueue("mail.send", `{"to": "ann"}`), 1, `{"sent_to":"ann"}`)
	old := list[poolReport](n, "/pools")[0].Workers[0].PID

	s.edit("worker.py", `"sent_to":`, `"mailed_to"`)
	check(t, n.process.Signal(syscall.SIGHUP))
	n.awaitLog("reloaded")
	dbtest.Eventually(t, "the old worker to end", func() bool { return syscall.Kill(old, 0) != nil })
	waiting := s.enqueue("mail.send", `{"to": "bob"}`)
	dbtest.Eventually(t, "the pool to be down", func() bool { return list[poolReport](n, "/pools")[0].Down != "" })

	s.edit("worker.py", `"mailed_to"`, `"mailed_to":`)
	check(t, n.process.Signal(syscall.SIGHUP))
	n.wantJob(waiting, 1, `{"mailed_to":"bob"}`)
	dbtest.Eventually(t, "the outage to end", func() bool { return list[poolReport](n, "/pools")[0].Down == "" })
}

func TestNoWorkerOutlivesKill9(t *testing.T) {
	t.Parallel()
	s := newSQLiteSite(t)
	// Every process of the workers has the pipe open. None heeds TERM or the end of stdin.
	s.configure(`
pools:
  busy: {command: "exec 3> pipe; trap '' TERM; echo '{\"ready\":1}'; read -r call; sh hold.sh & wait"}
  booting: {command: "exec 3> pipe; trap '' TERM; sh hold.sh & wait"}
jobs:
  busy: {pool: busy}
  booting: {pool: booting}
`)
	hold := s.newGate("hold")
	check(t, syscall.Mkfifo(s.path("pipe"), 0o600))
	pipe, err := syscall.Open(s.path("pipe"), syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	check(t, err)
	defer syscall.Close(pipe)
	workersAreGone := func() bool {
		n, err := syscall.Read(pipe, make([]byte, 1))
		return n == 0 && err == nil
	}
	s.enqueue("busy", "{}")
	s.enqueue("booting", "{}")
	n := s.serve()
	hold.awaitRun(2)
	if workersAreGone() {
		t.Fatal("the workers do not have the pipe open")
	}

	n.kill()
	dbtest.Eventually(t, "the workers' processes to end", workersAreGone)
}
