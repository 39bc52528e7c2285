package e2e

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

func TestADateThatSucceededRunsAgainOnlyByForce(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		s.configure(`
tasks:
  pay:
    once_per_date: success
    command: echo "$BELFRY_DATE" >> paid
`)
		nodes := []*node{s.serve(), s.serve()}
		dates := []string{"2020-02-28", "2020-02-29", "2020-03-01"}

		for _, date := range dates {
			// Each caller goes on until it hears that the date is done, so some arrive just as the lock is freed.
			var callers sync.WaitGroup
			for i := range 8 {
				callers.Go(func() {
					for range 2000 {
						a := nodes[i%2].request(http.MethodPost, "/cron/pay?force=1&date="+date, s.cronToken)
						if a.outcome() == "skipped already_ran" {
							return
						}
						if a.outcome() != "skipped already_running" {
							if a.outcome() != "ok" {
								t.Errorf("%s: HTTP %d %s", date, a.HTTP, a.Body)
							}
							return
						}
					}
					t.Errorf("%s: the lock was never free", date)
				})
			}
			callers.Wait()
		}
		wantSet(t, "dates paid", s.lines("paid"), dates...)

		for _, n := range nodes {
			n.request(http.MethodPost, "/cron/pay?force=true&date=2020-02-29", s.cronToken).want(t, 200, "skipped already_ran")
			n.request(http.MethodPost, "/api/v1/tasks/pay/run?date=2020-02-29", s.apiToken).want(t, 200, "skipped already_ran")
		}
		s.belfry("run", "pay", "--date", "2020-02-29").want(t, 0, "already_ran")
		s.belfry("backfill", "pay", "--from", dates[0], "--to", dates[2]).want(t, 0, "3 skipped")
		wantSet(t, "dates paid", s.lines("paid"), dates...)

		s.belfry("run", "pay", "--date", dates[0], "--force").want(t, 0, `"status":"ok"`)
		nodes[0].request(http.MethodPost, "/api/v1/tasks/pay/run?force=true&date="+dates[1], s.apiToken).want(t, 200, "ok")
		s.belfry("backfill", "pay", "--from", dates[2], "--to", dates[2], "--force").want(t, 0, "1 ok")
		wantSet(t, "dates paid", s.lines("paid"), slices.Concat(dates, dates)...)
	})
}

func TestABackfillResumesAtTheDayOnWhichItWasKilled(t *testing.T) {
	eachEngine(t, func(t *testing.T, s *site) {
		// Without once_per_date, only the backfill's own record keeps the first days from running again.
		s.configure(`
node_timeout: ` + nodeTimeout.String() + `
tasks:
  export:
    command: echo "$BELFRY_DATE" >> begun; [ "$BELFRY_DATE" != 2020-01-03 ] || sh export.sh
`)
		gate := s.newGate("export")
		args := []string{"backfill", "export", "--from", "2020-01-01", "--to", "2020-01-05"}
		doomed := s.command(t.Context(), args...)
		check(t, doomed.Start())
		killed := gate.awaitRun(1)
		check(t, doomed.Process.Kill())
		_ = doomed.Wait() // it reports the kill
		gate.open()

		var resumed exit
		dbtest.Eventually(t, "the dead node's lock to be freed", func() bool {
			resumed = s.belfry(args...)
			return !strings.HasPrefix(resumed.stdout, "Nothing was run")
		})
		resumed.want(t, 0, "2020-01-03  3/5  ok", "3 ok, 2 before it was resumed")
		wantSet(t, "days begun", s.lines("begun"), "2020-01-01", "2020-01-02", "2020-01-03", "2020-01-03", "2020-01-04", "2020-01-05")
		if got := get[run](s.serve(), "/runs/"+killed).outcome(); got != "error interrupted" {
			t.Errorf("the killed run is %q, want error interrupted", got)
		}
	})
}
