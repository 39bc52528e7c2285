package e2e

import (
	"syscall"
	"testing"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

// TERM makes each command exit with a code of down_on, and one such failure would be enough for every bell.
func TestWorkOfAFrozenTickIsStoppedAndCountsAgainstNothing(t *testing.T) {
	for name, work := range map[string]string{
		"job": "jobs: {sync: {service: erp, command: sh work.sh, max_attempts: 1, failing_after: 1}}",
		"run": "tasks: {sync: {service: erp, command: sh work.sh, schedule: every 1s}}",
		"item": `tasks: {sync: {service: erp, command: sh work.sh, schedule: every 1s,
  source: shop, items: {select: "SELECT 1 AS id LIMIT :limit"}}}`,
	} {
		t.Run(name, func(t *testing.T) {
			eachEngine(t, func(t *testing.T, s *site) {
				s.newShop()
				s.configure(work + `
node_timeout: ` + nodeTimeout.String() + `
sources: {shop: "${SHOP}"}
services: {erp: {break_after: 1}}
`)
				s.write("work.sh", `[ -e stopped ] && exit; trap 'echo >>stopped; exit 69' TERM; echo >>started; sleep 100 & wait`)
				if name == "job" {
					s.enqueue("sync")
				}
				freezeATickAtWork(s)

				own := openShop(t, s.database)
				wantSet(t, "the service's streak and outage", own.column("SELECT failures + down_since FROM belfry_services"), "0")
				wantSet(t, "queues with a streak", own.column("SELECT name FROM belfry_queue_troubles"))
				wantSet(t, "failed jobs", own.column("SELECT name FROM belfry_job_types WHERE failed > 0"))
			})
		})
	}
}

// freezeATickAtWork ticks until work has started, and keeps that tick frozen until the watchdog has stopped the work.
func freezeATickAtWork(s *site) {
	hasStarted := func() bool { return len(s.lines("started")) > 0 }
	dbtest.Eventually(s.t, "a tick with work to do", func() bool {
		cmd := s.command(s.t.Context(), "tick")
		check(s.t, cmd.Start())
		ended := make(chan error, 1)
		go func() { ended <- cmd.Wait() }()
		dbtest.Eventually(s.t, "the tick's work or its end", func() bool { return hasStarted() || len(ended) > 0 })
		if !hasStarted() {
			check(s.t, <-ended)
			return false
		}
		check(s.t, cmd.Process.Signal(syscall.SIGSTOP))
		dbtest.Eventually(s.t, "the watchdog's TERM", func() bool { return len(s.lines("stopped")) > 0 })
		check(s.t, cmd.Process.Signal(syscall.SIGCONT))
		dbtest.Eventually(s.t, "the tick's end", func() bool { return len(ended) > 0 })
		return true
	})
}
