package e2e

import (
	"syscall"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

// nodeTimeout is short enough to wait for, and long enough that a busy machine
// does not make a live node look dead.
const nodeTimeout = 5 * time.Second

func TestAnotherNodeRecoversFromKill9(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		// The gate is passed by a child that ignores TERM. All the command's
		// processes have the pipe open, so it ends only when the last one does.
		s.configure(`
node_timeout: ` + nodeTimeout.String() + `
tasks:
  invoices.send:
    at_most_once_per: 20h
    command: exec 3> pipe; trap '' TERM; sh invoices.sh & wait
`)
		gate := s.newGate("invoices")
		check(t, syscall.Mkfifo(s.path("pipe"), 0o600))
		pipe, err := syscall.Open(s.path("pipe"), syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
		check(t, err)
		defer syscall.Close(pipe)
		commandIsGone := func() bool {
			n, err := syscall.Read(pipe, make([]byte, 1))
			return n == 0 && err == nil
		}

		doomed, survivor := s.serve(), s.serve()
		hungUp := doomed.triggerAside("invoices.send")
		id := gate.awaitRun(1)
		if commandIsGone() {
			t.Fatal("the command does not have the pipe open")
		}

		doomed.kill()
		<-hungUp

		dbtest.Eventually(t, "the command's processes to end", commandIsGone)
		if got := survivor.awaitEnd(id).outcome(); got != "error interrupted" {
			t.Errorf("the killed node's run is %q, want error interrupted", got)
		}
		gate.open()
		survivor.trigger("invoices.send").want(t, 200, "ok")
		survivor.trigger("invoices.send").want(t, 200, "ok ran_recently")
	})
}

func TestALockOutlivesTheServersWaitTimeout(t *testing.T) {
	t.Parallel()
	s := newSite(t, dbtest.StartServer(t, "--wait-timeout=2").NewDatabase)
	s.configure(`
tasks:
  feed: {command: sh feed.sh}
`)
	gate := s.newGate("feed")
	first, second := s.serve(), s.serve()
	server := openShop(t, s.database)

	held := first.triggerAside("feed")
	gate.awaitRun(1)
	owner := func() string {
		return server.column("SELECT COALESCE(IS_USED_LOCK(CONCAT(DATABASE(), '.cron.feed')), 'nobody')")[0]
	}
	original := owner()
	if original == "nobody" {
		t.Fatal("the run does not hold its named lock")
	}

	// Time is measured in idle connections that the server has dropped.
	for range 2 {
		idle, err := server.pool.Conn(t.Context())
		check(t, err)
		defer idle.Close()
		var id string
		check(t, idle.QueryRowContext(t.Context(), "SELECT CONNECTION_ID()").Scan(&id))
		dbtest.Eventually(t, "the server to drop an idle connection", func() bool {
			second.trigger("feed").want(t, 200, "skipped already_running")
			return len(server.column("SELECT id FROM information_schema.processlist WHERE id = ?", id)) == 0
		})
	}
	if now := owner(); now != original {
		t.Errorf("the named lock went from connection %s to %s", original, now)
	}

	gate.open()
	(<-held).want(t, 200, "ok")
}

func TestADatabaseRestartEvictsNobody(t *testing.T) {
	t.Parallel()
	server := dbtest.StartServer(t)
	s := newSite(t, server.NewDatabase)
	s.configure(`
node_timeout: ` + nodeTimeout.String() + `
tasks:
  short: {command: sh short.sh; echo sent; echo >> short.ended}
  long: {command: sh long.sh}
  quick: {command: echo >> quick.ran}
`)
	short := s.newGate("short")
	long := s.newGate("long")
	worker, other := s.serve(), s.serve()
	shortAnswer := worker.triggerAside("short")
	longAnswer := worker.triggerAside("long")
	shortID := short.awaitRun(1)
	longID := long.awaitRun(1)

	// One run ends during the outage, which lasts longer than node_timeout.
	server.Kill()
	short.open()
	dbtest.Eventually(t, "the short command to end", func() bool { return len(s.lines("short.ended")) == 1 })
	throughout(nodeTimeout+time.Second, func() { other.trigger("quick").want(t, 503, "error unavailable") })
	server.Start()

	(<-shortAnswer).want(t, 200, "ok")
	other.awaitHealth()
	if r := get[run](other, "/runs/"+shortID); r.Status != "ok" || r.Output != "sent\n" {
		t.Errorf("the run that ended during the outage is %+v, want ok with its output", r)
	}

	// The other keeps its lock for longer than an eviction would take.
	throughout(nodeTimeout+time.Second, func() { other.trigger("long").want(t, 200, "skipped already_running") })
	long.open()
	(<-longAnswer).want(t, 200, "ok")
	if got := other.awaitEnd(longID).outcome(); got != "ok" {
		t.Errorf("the run that spanned the outage is %q, want ok", got)
	}

	worker.trigger("quick").want(t, 200, "ok")
	if n := len(s.lines("quick.ran")); n != 1 {
		t.Errorf("the quick task ran %d times, want once: never without its database", n)
	}
}

// throughout repeats a check for a while. It is for promises about real time
// in another process, whose clock a test cannot move.
func throughout(d time.Duration, check func()) {
	for end := time.Now().Add(d); time.Now().Before(end); time.Sleep(100 * time.Millisecond) {
		check()
	}
}
