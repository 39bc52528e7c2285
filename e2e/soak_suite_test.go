package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

// TestGuaranteesHoldUnderFaults does each kind of fault once. With
// BELFRY_TEST_FAULTS it does that many after a rolling upgrade, and also judges
// memory and evictions.
// With BELFRY_TEST_KEPT it only judges the evidence in those folders, and prints a table.
func TestGuaranteesHoldUnderFaults(t *testing.T) {
	t.Parallel()
	if kept := filepath.SplitList(os.Getenv("BELFRY_TEST_KEPT")); len(kept) > 0 {
		var verdicts []*verdict
		for _, dir := range kept {
			verdicts = append(verdicts, judgeKept(t, dir))
		}
		fmt.Print("\n", resultsTable(verdicts), "\n")
		return
	}
	seed := numberFromEnv(t, "BELFRY_TEST_SEED", rand.Uint64N(1e9))
	faults := int(numberFromEnv(t, "BELFRY_TEST_FAULTS", 0))
	for engine, newCluster := range map[string]func(*testing.T) *cluster{"sqlite": newSQLiteCluster, "mysql": newServerCluster} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			t.Logf("BELFRY_TEST_SEED=%d", seed)
			c := newCluster(t)
			v := judgeKept(t, c.keepEvidence(c.soak(seed, faults)))
			t.Log(v.summary())
		})
	}
}

func (c *cluster) soak(seed uint64, faults int) *evidence {
	long := faults > 0
	began := time.Now()
	w := c.begin(seed, long || dbtest.Full())
	survivor := c.slots[0].member.Load()
	var resident []float64
	random := rand.New(rand.NewPCG(seed, 0))
	for _, kind := range c.planFaults(random, faults-len(c.faults)) {
		// Go's own timeout would leave the nodes and the server running.
		if deadline, ok := c.t.Deadline(); ok && time.Until(deadline) < 6*patience {
			c.t.Errorf("out of time after %d faults", len(c.faults))
			break
		}
		w.injectAnywhere(kind, random)
		if long {
			resident = append(resident, survivor.residentMiB())
		}
		if len(c.faults)%50 == 0 {
			c.t.Logf("%d faults after %s", len(c.faults), time.Since(began).Round(time.Second))
		}
	}
	w.awaitEnough()
	e := w.finish()
	e.Engine = c.engine()
	e.Nodes = len(c.slots)
	e.Seed = seed
	e.Duration = time.Since(began).Round(time.Second)
	if long {
		e.Memory = &memory{Idle: c.idleMiB(), Samples: resident}
	}
	return e
}

// begin starts the nodes and the whole load, if asked by way of the first release.
func (c *cluster) begin(seed uint64, withUpgrade bool) *workload {
	if withUpgrade {
		release, err := releaseBinary()
		check(c.t, err)
		c.prepare(release, 0)
	} else {
		c.prepare(binary, 1)
	}
	c.startAll()
	w := c.startWorkload(seed)
	if withUpgrade {
		w.upgrade()
	}
	w.addLaterWork()
	return w
}

// idleMiB measures a new node that has the soak's file and an empty database.
func (c *cluster) idleMiB() float64 {
	s := newSite(c.t, c.newDatabase)
	s.env = c.env
	s.configure(soakConfig(1))
	s.write("act.sh", actScript)
	n := s.serve()
	time.Sleep(soakTimeout)
	return n.residentMiB()
}

func judgeKept(t *testing.T, dir string) *verdict {
	v := judge(loadEvidence(t, dir))
	for broken, cases := range v.breaches {
		t.Errorf("%s: %s, in %d cases:\n%s", v.Engine, broken, len(cases), strings.Join(cases[:min(len(cases), 10)], "\n"))
	}
	if len(v.breaches) > 0 {
		t.Logf("faults and evictions:\n%s", v.timeline())
	}
	return v
}

func TestTheCheckerFindsADefeatedLock(t *testing.T) {
	t.Parallel()
	c := newSQLiteCluster(t)
	c.prepare(binary, 0)
	c.feedLock = func(slot string) string { return "feeds." + slot }
	// No node may stop its commands because the machine is busy.
	c.edit("belfry.yaml", "node_timeout: "+soakTimeout.String(), "node_timeout: 10m")
	c.startAll()
	w := c.startWorkload(1)
	for _, m := range c.members {
		c.write("stall."+m.name, "")
		dbtest.Eventually(t, "a feed task on "+m.name, func() bool { return slices.ContainsFunc(c.lines("stalled."+m.name), holdsFeeds) })
	}
	for _, m := range c.members {
		c.unstall(m.name)
	}

	v := judge(w.finish())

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
