package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"syscall"
	"time"

	"github.com/belfry-cron/belfry/internal/dbtest"
)

const (
	// A brief fault is well within node_timeout; a lasting one leaves time for the eviction.
	brief   = soakTimeout / 4
	lasting = soakTimeout * 8 / 5
)

// harm is what a fault may rightly cost. The checker allows it nothing else.
type harm int

const (
	kills       harm = 1 << iota // the node records nothing more
	stops                        // the node cancels what outlasts shutdown_timeout
	silences                     // the node is evicted
	disconnects                  // a statement under way fails
)

// A fault is an entry in the test's own log.
type fault struct {
	kind       string
	harm       harm
	node       string // empty if it hit them all
	start, end time.Time
}

func (f fault) hit(node string) bool { return f.node == "" || f.node == node }

func (f fault) String() string {
	return fmt.Sprintf("%s-%s %s %s", clockTime(f.start), clockTime(f.end), f.kind, f.node)
}

type faultKind struct {
	name   string
	harm   harm
	length time.Duration
	// inject returns once the fault is over.
	inject      func(w *workload, s *slot, length time.Duration)
	needsServer bool
	hitsAll     bool
}

var faultKinds = []faultKind{
	{name: "kill -9", harm: kills | silences, inject: killNode},
	{name: "SIGTERM", harm: stops, inject: stopNode},
	{name: "brief freeze", length: brief, inject: freezeNode},
	{name: "lasting freeze", harm: silences, length: lasting, inject: freezeNode},
	{name: "flood", length: brief, inject: floodNodes, hitsAll: true},
	{name: "killed connections", harm: disconnects, length: brief, inject: killConnections, needsServer: true, hitsAll: true},
	{name: "brief database crash", harm: disconnects, inject: crashServer, needsServer: true, hitsAll: true},
	{name: "lasting database crash", harm: disconnects, length: soakTimeout, inject: crashServer, needsServer: true, hitsAll: true},
	{name: "brief cut", harm: disconnects, length: brief, inject: onLink((*dbtest.Proxy).Cut), needsServer: true},
	{name: "lasting cut", harm: disconnects | silences, length: lasting, inject: onLink((*dbtest.Proxy).Cut), needsServer: true},
	{name: "brief silent link", length: brief, inject: onLink((*dbtest.Proxy).Hold), needsServer: true},
	{name: "lasting silent link", harm: silences, length: lasting, inject: onLink((*dbtest.Proxy).Hold), needsServer: true},
	{name: "slow link", length: 2 * brief, inject: onLink(func(p *dbtest.Proxy) { p.Slow(40 * time.Millisecond) }), needsServer: true},
}

func killNode(w *workload, s *slot, _ time.Duration) {
	s.member.Load().kill()
	w.start(s)
}

func stopNode(w *workload, s *slot, _ time.Duration) {
	s.member.Load().stop()
	w.start(s)
}

func freezeNode(w *workload, s *slot, length time.Duration) {
	process := s.member.Load().process
	check(w.t, process.Signal(syscall.SIGSTOP))
	time.Sleep(length)
	check(w.t, process.Signal(syscall.SIGCONT))
}

func floodNodes(w *workload, _ *slot, length time.Duration) { w.flood(length) }

func killConnections(w *workload, _ *slot, length time.Duration) {
	dbtest.Eventually(w.t, "a connection to kill", func() bool { return w.server.KillConnections() > 0 })
	throughout(length, func() { w.server.KillConnections() })
}

func crashServer(w *workload, _ *slot, length time.Duration) {
	w.server.Kill()
	time.Sleep(length)
	w.server.Start()
}

func onLink(spoil func(*dbtest.Proxy)) func(*workload, *slot, time.Duration) {
	return func(_ *workload, s *slot, length time.Duration) {
		spoil(s.link)
		time.Sleep(length)
		s.link.Restore()
	}
}

// planFaults begins with each kind once, and goes on until there are atLeast.
// Later rounds have the quick kinds twice, which keeps a long plan short.
func (c *cluster) planFaults(random *rand.Rand, atLeast int) []faultKind {
	kinds := slices.DeleteFunc(slices.Clone(faultKinds), func(k faultKind) bool { return k.needsServer && c.server == nil })
	quick := slices.DeleteFunc(slices.Clone(kinds), func(k faultKind) bool { return k.length >= soakTimeout })
	var plan []faultKind
	for round := kinds; len(plan) < max(atLeast, 1); round = slices.Concat(kinds, quick) {
		random.Shuffle(len(round), func(i, j int) { round[i], round[j] = round[j], round[i] })
		plan = append(plan, round...)
	}
	return plan[:max(atLeast, len(kinds))]
}

// inject does one fault. Every other one meets actions that are made to last
// through it; the rest meet whatever is under way, such as a commit.
func (w *workload) inject(kind faultKind, random *rand.Rand) {
	slots := w.slots
	ends := kind.harm&(kills|stops) != 0
	if ends {
		slots = slots[1:] // the first process lives throughout, to show its memory
	}
	s := slots[random.IntN(len(slots))]
	victim := s.member.Load().name
	time.Sleep(time.Duration(random.Int64N(int64(500 * time.Millisecond))))

	stalled := len(w.faults)%2 == 0
	if stalled {
		w.stall(victim)
	}
	f := fault{kind: kind.name, harm: kind.harm, start: time.Now()}
	if !kind.hitsAll {
		f.node = victim
	}
	kind.inject(w, s, kind.length)
	f.end = time.Now()
	w.faults = append(w.faults, f)

	// A command that outlives its node is left to write on, into the next run.
	if stalled && !ends {
		time.Sleep(soakTimeout / 5)
		check(w.t, os.Remove(w.path("stall."+victim)))
	}
}

// stall returns once a node has an action that will not end, if possible one with the shared lock.
func (c *cluster) stall(node string) {
	c.write("stalled."+node, "")
	c.write("stall."+node, "")
	choosy := time.Now().Add(600 * time.Millisecond)
	dbtest.Eventually(c.t, "an action on "+node, func() bool {
		locks := c.lines("stalled." + node)
		return slices.Contains(locks, "feeds") || len(locks) > 0 && time.Now().After(choosy)
	})
}
