package e2e

import (
	"context"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

// newStubbornSite has a task, a job and a pool's job that ignore TERM, and write their node's name while "working" exists.
func newStubbornSite(t *testing.T, settings string) *site {
	t.Parallel()
	s := newSite(t, func() string { return dbtest.MySQL(t) })
	s.configure(settings + `
node_timeout: ` + nodeTimeout.String() + `
pools:
  app: {command: sh worker.sh}
tasks:
  import: {command: sh work.sh import, once_per_date: success}
jobs:
  mail: {command: sh work.sh mail, backoff: 10ms}
  pdf: {pool: app, backoff: 10ms}
`)
	s.write("working", "")
	s.write("work.sh", `trap '' TERM; while [ -e working ]; do echo "$NODE" >>"$1.log"; sleep 0.05; done`)
	s.write("worker.sh", `echo '{"ready":1}'
while read -r call; do sh work.sh pdf; echo "$call" | sed 's/^{"call"\(:"[^"]*"\).*/{"answer"\1}/'; done`)
	return s
}

// serveBehindProxy starts a node with a link of its own.
func (s *site) serveBehindProxy(name string) (*node, *dbtest.Proxy) {
	proxy := dbtest.StartProxy(s.t, s.database)
	cmd := s.command(context.Background(), "serve")
	cmd.Env = append(cmd.Env, "NODE="+name, "BELFRY_DATABASE="+proxy.Address())
	return s.serveCommand(cmd), proxy
}

func (s *site) awaitWorkOn(name string, logs ...string) {
	s.t.Helper()
	for _, log := range logs {
		dbtest.Eventually(s.t, name+" in "+log, func() bool { return slices.Contains(s.lines(log), name) })
	}
}

func (s *site) endWork() { check(s.t, syscall.Unlink(s.path("working"))) }

func TestWorkStopsBeforeAnotherNodeTakesItOver(t *testing.T) {
	t.Parallel()
	faults := map[string]func(*node, *dbtest.Proxy){
		"cut":    func(_ *node, link *dbtest.Proxy) { link.Cut() },
		"silent": func(_ *node, link *dbtest.Proxy) { link.Hold() },
		"frozen": func(n *node, _ *dbtest.Proxy) { check(n.t, n.process.Signal(syscall.SIGSTOP)) },
	}
	for name, inject := range faults {
		t.Run(name, func(t *testing.T) {
			s := newStubbornSite(t, "")
			logs := []string{"import.log", "mail.log", "pdf.log"}
			// This node has come and gone, and the next one remembers it.
			earlier := s.serveAs("earlier")
			first, link := s.serveBehindProxy("first")
			earlier.stop()
			answer := first.triggerAside("import")
			s.enqueue("mail")
			s.enqueue("pdf")
			s.awaitWorkOn("first", logs...)
			second := s.serveAs("second")

			inject(first, link)
			second.awaitLog("run interrupted")
			dbtest.Eventually(t, "the task to start again", func() bool {
				return second.request("POST", "/api/v1/tasks/import/run?wait=0", s.apiToken).Status == "started"
			})
			s.awaitWorkOn("second", logs...)
			link.Restore()
			check(t, first.process.Signal(syscall.SIGCONT))
			if got := (<-answer).outcome(); got != "error interrupted" {
				t.Errorf("the caller was told %q, want error interrupted", got)
			}
			s.endWork()

			for _, log := range logs {
				if turns := slices.Compact(s.lines(log)); !slices.Equal(turns, []string{"first", "second"}) {
					t.Errorf("%s was written by %v, want first and then second", log, turns)
				}
			}
			second.stop()
			first.awaitHealth()
			first.wantJob(s.enqueue("pdf"), 1, "null")
		})
	}
}

func TestANodeThatIsAloneWorksThroughAnOutage(t *testing.T) {
	s := newStubbornSite(t, "")
	alone, link := s.serveBehindProxy("alone")
	wantWorkThroughAnOutage(alone, link)
}

func TestOnCutOffContinueWorksThroughAnOutage(t *testing.T) {
	s := newStubbornSite(t, "on_cut_off: continue")
	earlier := s.serveAs("earlier")
	n, link := s.serveBehindProxy("alone")
	earlier.stop()
	wantWorkThroughAnOutage(n, link)
}

func wantWorkThroughAnOutage(n *node, link *dbtest.Proxy) {
	answer := n.triggerAside("import")
	n.awaitWorkOn("alone", "import.log")
	link.Hold()
	time.Sleep(nodeTimeout + time.Second)
	link.Restore()
	n.endWork()
	(<-answer).want(n.t, 200, "ok")
}

func TestOnCutOffStopCostsNoDateAndNoAttempt(t *testing.T) {
	s := newStubbornSite(t, "on_cut_off: stop")
	n, link := s.serveBehindProxy("alone")
	answer := n.triggerAside("import")
	ids := []string{s.enqueue("mail", "--max-attempts", "1"), s.enqueue("pdf", "--max-attempts", "1")}
	s.awaitWorkOn("alone", "import.log", "mail.log", "pdf.log")

	link.Cut()
	n.awaitLog("stopping its work")
	link.Restore()
	if got := (<-answer).outcome(); got != "error interrupted" {
		t.Errorf("the run is %q, want error interrupted", got)
	}
	s.endWork()

	for _, id := range ids {
		n.wantJob(id, 1, "null")
	}
	n.trigger("import").want(t, 200, "ok")
}

func TestWhatTheWatchdogStoppedIsNotTheApplicationsOutcome(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		s.newShop()
		// The first item's command takes TERM for a reason to exit with 0.
		s.configure(`
node_timeout: ` + nodeTimeout.String() + `
sources: {shop: "${SHOP}"}
tasks:
  orders.send:
    source: shop
    items: {select: "SELECT 1 AS id UNION SELECT 2 ORDER BY id LIMIT :limit"}
    command: trap 'echo >>stopped; exit 0' TERM; echo "$BELFRY_ITEM_ID" >>started; sleep 100 & wait
`)
		cmd := s.command(t.Context(), "run", "orders.send")
		check(t, cmd.Start())
		dbtest.Eventually(t, "the first item", func() bool { return len(s.lines("started")) > 0 })

		check(t, cmd.Process.Signal(syscall.SIGSTOP))
		dbtest.Eventually(t, "the watchdog's TERM", func() bool { return len(s.lines("stopped")) > 0 })
		check(t, cmd.Process.Signal(syscall.SIGCONT))
		if err := cmd.Wait(); err == nil {
			t.Error("belfry run exited with 0")
		}

		wantSet(t, "items that started", s.lines("started"), "1")
		n := s.serve()
		if item := n.parked()["1"]; item.Attempts != 0 {
			t.Errorf("the item is %+v, want no attempt used", item)
		}
		r := list[run](n, "/runs")[0]
		wantText(t, "the run", r.outcome()+" "+r.Message, "error interrupted", "could not renew its heartbeat")
		wantText(t, "the output", get[run](n, "/runs/1").Output, "item 1: skipped")
	})
}
