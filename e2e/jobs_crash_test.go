package e2e

import (
	"syscall"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

// slowJob waits at the gate "work". Its result names the node that did it.
var slowJob = `
node_timeout: ` + nodeTimeout.String() + `
jobs:
  quick: {command: "echo {}"}
  slow:
    backoff: 10ms
    command: |
      sh work.sh
      echo "$NODE" >>ended
      echo "{\"by\":\"$NODE\"}"
`

// SQLite is left out: a process frozen in a write would hold the whole file.
func TestAFrozenWorkerCannotWriteItsOutcome(t *testing.T) {
	t.Parallel()
	s := newSite(t, func() string { return dbtest.MySQL(t) })
	s.configure(slowJob + "on_cut_off: continue")
	gate := s.newGate("work")
	frozen := s.serveAs("frozen")
	id := s.enqueue("slow")
	gate.awaitRun(1)
	other := s.serveAs("other")

	check(t, frozen.process.Signal(syscall.SIGSTOP))
	gate.awaitRun(2)
	// The frozen node's command goes on, so it wakes up to a success.
	gate.open()
	dbtest.Eventually(t, "both commands to end", func() bool { return len(s.lines("ended")) == 2 })
	other.wantJob(id, 2, `{"by":"other"}`)
	other.stop()

	check(t, frozen.process.Signal(syscall.SIGCONT))
	frozen.awaitLog("declared dead")
	frozen.wantJob(s.enqueue("quick"), 1, "{}")
	frozen.stop() // it has now written all that it ever will

	s.serveAs("witness").wantJob(id, 2, `{"by":"other"}`)
	wantSet(t, "commands that ended", s.lines("ended"), "frozen", "other")
}

func TestAStoppingNodeKeepsItsJobPastNodeTimeout(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		s.configure(slowJob + "shutdown_timeout: 2m")
		gate := s.newGate("work")
		stopping := s.serveAs("stopping")
		id := s.enqueue("slow")
		gate.awaitRun(1)
		other := s.serveAs("other")

		check(t, stopping.process.Signal(syscall.SIGTERM))
		throughout(nodeTimeout+3*time.Second, func() {
			if j := get[job](other, "/jobs/"+id); j.Status != "processing" || j.Attempts != 1 {
				t.Fatalf("the job is %s in attempt %d, want processing in its first", j.Status, j.Attempts)
			}
		})
		gate.open()

		other.wantJob(id, 1, `{"by":"stopping"}`)
		stopping.awaitExit()
	})
}

func TestShutdownTimeoutHandsAJobBackWithItsAttempt(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		s.configure(slowJob + "shutdown_timeout: 100ms")
		gate := s.newGate("work")
		first := s.serveAs("first")
		id := s.enqueue("slow", "--max-attempts", "1")
		gate.awaitRun(1)

		first.stop()
		gate.open()

		s.serveAs("second").wantJob(id, 1, `{"by":"second"}`)
	})
}

func TestAJobOutlastsADatabaseRestart(t *testing.T) {
	t.Parallel()
	server := dbtest.StartServer(t)
	s := newSite(t, server.NewDatabase)
	s.configure(slowJob)
	gate := s.newGate("work")
	worker := s.serveAs("worker")
	id := s.enqueue("slow")
	gate.awaitRun(1)
	other := s.serveAs("other")

	server.Kill()
	gate.open()
	dbtest.Eventually(t, "the command to end", func() bool { return len(s.lines("ended")) == 1 })
	throughout(nodeTimeout+time.Second, func() { s.belfry("enqueue", "quick").want(t, 1) })
	server.Start()

	other.awaitHealth()
	other.wantJob(id, 1, `{"by":"worker"}`)
	other.stop()
	worker.awaitHealth()
	worker.wantJob(s.enqueue("quick"), 1, "{}")
	wantSet(t, "commands that ended", s.lines("ended"), "worker")
}

// crontabPace stands for the minute between two ticks.
const crontabPace = 500 * time.Millisecond

func TestTickAloneRecoversFromAKilledTick(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		s.configure(slowJob)
		gate := s.newGate("work")
		id := s.enqueue("slow")

		s.setenv("NODE", "killed")
		doomed := s.command(t.Context(), "tick")
		check(t, doomed.Start())
		gate.awaitRun(1)
		// A tick that overlaps a live one leaves its job alone.
		s.belfry("tick", "--verbose").want(t, 0, `"jobs":0`)
		check(t, doomed.Process.Kill())
		_ = doomed.Wait() // it reports the kill
		// The gate is removed, not opened: the killed command must not slip through.
		s.write("work.next", "")
		check(t, syscall.Rename(s.path("work.next"), s.path("work.sh")))

		s.setenv("NODE", "later")
		dbtest.Eventually(t, "a later tick to do the job", func() bool {
			s.belfry("tick").want(t, 0)
			time.Sleep(crontabPace)
			return len(s.lines("ended")) > 0
		})

		s.serve().wantJob(id, 2, `{"by":"later"}`)
		wantSet(t, "commands that ended", s.lines("ended"), "later")
	})
}
