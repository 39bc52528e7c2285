package e2e

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

// Stopping the node also checks its log for "database is locked".
func TestServerCommandLineAndDashboardShareOneSQLiteFile(t *testing.T) {
	t.Parallel()
	const callers, rounds = 3, 8
	s := newSite(t, func() string { return dbtest.SQLite(t) })
	var yaml strings.Builder
	yaml.WriteString("tasks:\n  button: {command: echo pressed}\n")
	for i := range callers {
		fmt.Fprintf(&yaml, "  cli%[1]d: {command: echo cli}\n  cron%[1]d: {command: echo cron}\n", i)
	}
	s.configure(yaml.String())
	n := s.serve()
	b := n.signIn()

	var others sync.WaitGroup
	defer others.Wait()
	for i := range callers {
		others.Go(func() {
			for range rounds {
				if e := s.belfry("run", fmt.Sprint("cli", i), "--quiet"); e.code != 0 || e.stderr != "" {
					t.Errorf("belfry run: %+v", e)
				}
			}
		})
		others.Go(func() {
			for range 5 * rounds {
				if a := n.trigger(fmt.Sprint("cron", i)); a.outcome() != "ok" {
					t.Errorf("trigger: HTTP %d %s", a.HTTP, a.Body)
				}
			}
		})
	}
	for i := range 3 {
		b.visit("/tasks/button")
		b.press("Run now")
		dbtest.Eventually(t, "the button's run", func() bool { return len(list[run](n, "/runs?task=button&status=ok")) > i })
		b.visit("/runs")
	}
	others.Wait()

	if got, want := len(list[run](n, "/runs?status=ok&limit=1000")), callers*6*rounds+3; got != want {
		t.Errorf("%d runs are recorded as ok, want %d", got, want)
	}
}
