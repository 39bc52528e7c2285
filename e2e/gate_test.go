package e2e

import (
	"fmt"
	"os"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

// A gate holds a run for as long as the test likes. The gate named "feed" is
// passed by the command `sh feed.sh`.
type gate struct {
	site *site
	name string
}

// newGate returns a closed gate.
func (s *site) newGate(name string) gate {
	s.t.Helper()
	s.write(name+".sh", fmt.Sprintf(`echo "$BELFRY_RUN_ID" >> %[1]s.arrivals
while [ -e %[1]s.closed ]; do sleep 0.05; done
`, name))
	g := gate{s, name}
	g.close()
	return g
}

func (g gate) close() { g.site.write(g.name+".closed", "") }

func (g gate) open() {
	g.site.t.Helper()
	check(g.site.t, os.Remove(g.site.path(g.name+".closed")))
}

// arrivals returns the ids of the runs that have come to the gate.
func (g gate) arrivals() []string { return g.site.lines(g.name + ".arrivals") }

// awaitRun waits for the nth run to come to the gate, and returns its id.
func (g gate) awaitRun(n int) string {
	g.site.t.Helper()
	dbtest.Eventually(g.site.t, fmt.Sprintf("run %d at the gate %s", n, g.name), func() bool { return len(g.arrivals()) >= n })
	return g.arrivals()[n-1]
}
