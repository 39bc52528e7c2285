package e2e

import (
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

// TestGuaranteesHoldUnderFaults does each kind of fault once. With
// BELFRY_TEST_FAULTS it does that many, and also judges memory and evictions,
// which takes a machine that is not overloaded.
func TestGuaranteesHoldUnderFaults(t *testing.T) {
	t.Parallel()
	seed := numberFromEnv(t, "BELFRY_TEST_SEED", rand.Uint64N(1e9))
	faults := int(numberFromEnv(t, "BELFRY_TEST_FAULTS", 0))
	for engine, newCluster := range map[string]func(*testing.T) *cluster{"sqlite": newSQLiteCluster, "mysql": newServerCluster} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			t.Logf("BELFRY_TEST_SEED=%d", seed)
			newCluster(t).soak(seed, faults)
		})
	}
}

func (c *cluster) soak(seed uint64, faults int) {
	t := c.t
	long := faults > 0
	began := time.Now()
	c.startAll()
	survivor := c.slots[0].member.Load()
	var idle float64
	var resident []float64
	if long {
		time.Sleep(soakTimeout)
		idle = survivor.residentMiB()
	}

	w := c.startWorkload(seed)
	random := rand.New(rand.NewPCG(seed, 0))
	for _, kind := range c.planFaults(random, faults) {
		// Go's own timeout would leave the nodes and the server running.
		if deadline, ok := t.Deadline(); ok && time.Until(deadline) < 3*patience {
			t.Errorf("out of time after %d faults", len(c.faults))
			break
		}
		if w.inject(kind, random); long {
			resident = append(resident, survivor.residentMiB())
		}
	}
	w.awaitEnough()
	v := w.finish()

	c.keep("ledger", strings.Join(c.lines("ledger"), "\n"))
	c.keep("timeline", v.timeline())
	t.Logf("%d nodes on %s for %s, seed %d\n%s", len(c.slots), c.version(), time.Since(began).Round(time.Second), seed, v.summary())
	for broken, cases := range v.breaches {
		t.Errorf("%s, in %d cases:\n%s", broken, len(cases), strings.Join(cases[:min(len(cases), 10)], "\n"))
	}
	if long {
		wantFlatMemory(t, idle, resident)
		for _, l := range v.strayEvictions() {
			t.Errorf("%s was evicted at %s, though no fault had silenced it", l.node, clockTime(l.ended))
		}
	}
	if t.Failed() {
		t.Logf("faults and evictions:\n%s", v.timeline())
	}
}

func (c *cluster) version() string {
	if c.server == nil {
		return "SQLite"
	}
	return c.db.column("SELECT VERSION()")[0]
}

func TestTheCheckerFindsADefeatedLock(t *testing.T) {
	t.Parallel()
	c := newSQLiteCluster(t)
	c.feedLock = func(slot string) string { return "feeds." + slot }
	// No eviction may excuse the overlap.
	c.edit("belfry.yaml", "node_timeout: "+soakTimeout.String(), "node_timeout: 10m")
	c.startAll()
	w := c.startWorkload(1)
	for _, m := range c.members {
		c.write("stall."+m.name, "")
		dbtest.Eventually(t, "a feed task on "+m.name, func() bool { return slices.Contains(c.lines("stalled."+m.name), "feeds") })
	}
	for _, m := range c.members {
		check(t, os.Remove(c.path("stall."+m.name)))
	}

	v := w.finish()

	wantText(t, "the checker's list of overlaps", strings.Join(v.breaches[ruleOverlap], "\n"), "feed.", "by a0/", "by b1/")
}

func numberFromEnv(t *testing.T, name string, otherwise uint64) uint64 {
	text := os.Getenv(name)
	if text == "" {
		return otherwise
	}
	n, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return n
}
