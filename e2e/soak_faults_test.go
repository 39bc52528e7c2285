package e2e

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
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
	kills        harm = 1 << iota // the node records nothing more
	stops                         // the node cancels what outlasts shutdown_timeout
	silences                      // the node is evicted
	disconnects                   // a statement under way fails
	freezesHost                   // the node's commands and its watchdog stand still with it
	downsService                  // the service fails every call
)

// A fault is an entry in the test's own log.
type fault struct {
	Kind string
	Harm harm
	Node string // empty if it hit them all
	// KilledCall is the execution whose worker was killed.
	KilledCall string
	Start, End time.Time
}

func (f fault) hit(node string) bool { return f.Node == "" || f.Node == node }

func (f fault) String() string {
	return fmt.Sprintf("%s-%s %s %s", clockTime(f.Start), clockTime(f.End), f.Kind, f.Node)
}

type faultKind struct {
	name   string
	harm   harm
	length time.Duration
	// inject returns once the fault is over.
	inject      func(w *workload, s *slot, length time.Duration)
	needsServer bool
	hitsAll     bool
	// needsWorker has the fault always meet a stalled call to a pool.
	needsWorker bool
}

var (
	killFault = faultKind{name: "kill -9", harm: kills | silences, inject: killNode}
	stopFault = faultKind{name: "SIGTERM", harm: stops, inject: stopNode}
)

var faultKinds = []faultKind{
	killFault,
	stopFault,
	{name: "brief freeze", length: brief, inject: freezeNode},
	{name: "lasting freeze", harm: silences, length: lasting, inject: freezeNode},
	{name: "frozen host", harm: silences | freezesHost, length: lasting, inject: freezeHost},
	{name: "flood", length: brief, inject: floodNodes, hitsAll: true},
	{name: "killed worker", inject: killWorker, needsWorker: true},
	{name: "frozen worker", length: 1200 * time.Millisecond, inject: freezeWorker, hitsAll: true},
	{name: "service outage", harm: downsService, length: brief / 2, inject: downService, hitsAll: true},
	{name: "reload", inject: reloadNodes, hitsAll: true},
	{name: "hold", length: brief, inject: holdNodes, hitsAll: true},
	{name: "killed connections", harm: disconnects, length: brief, inject: killConnections, needsServer: true, hitsAll: true},
	{name: "brief database crash", harm: disconnects, inject: crashServer, needsServer: true, hitsAll: true},
	{name: "lasting database crash", harm: disconnects, length: soakTimeout, inject: crashServer, needsServer: true, hitsAll: true},
	{name: "failover", harm: disconnects, inject: failOver, needsServer: true, hitsAll: true},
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
	dbtest.Eventually(w.t, "a connection to kill", func() bool { return w.servers.Writer().KillConnections() > 0 })
	throughout(length, func() { w.servers.Writer().KillConnections() })
}

func crashServer(w *workload, _ *slot, length time.Duration) {
	w.servers.Writer().Kill()
	time.Sleep(length)
	w.servers.Writer().Start()
}

func failOver(w *workload, _ *slot, _ time.Duration) {
	links := []*dbtest.Proxy{w.endpoint}
	for _, s := range w.slots {
		links = append(links, s.link)
	}
	w.servers.FailOver(links...)
	// The nodes must leave the old writer by themselves. The test's own connections are dropped.
	w.endpoint.Cut()
	w.endpoint.Restore()
	w.await("the new writer", func() bool { return w.db.pool.Ping() == nil })
}

func onLink(spoil func(*dbtest.Proxy)) func(*workload, *slot, time.Duration) {
	return func(_ *workload, s *slot, length time.Duration) {
		spoil(s.link)
		time.Sleep(length)
		s.link.Restore()
	}
}

// planFaults begins with each kind once, and goes on until there are atLeast.
// Later rounds have the quick kinds three times, which keeps a long plan short.
func (c *cluster) planFaults(random *rand.Rand, atLeast int) []faultKind {
	kinds := slices.DeleteFunc(slices.Clone(faultKinds), func(k faultKind) bool { return k.needsServer && c.servers == nil })
	quick := slices.DeleteFunc(slices.Clone(kinds), func(k faultKind) bool { return k.length >= soakTimeout })
	var plan []faultKind
	for round := kinds; len(plan) < max(atLeast, 1); round = slices.Concat(kinds, quick, quick) {
		random.Shuffle(len(round), func(i, j int) { round[i], round[j] = round[j], round[i] })
		plan = append(plan, round...)
	}
	return plan[:max(atLeast, len(kinds))]
}

// injectAnywhere does one fault to a random node. The first process lives throughout, to show its memory.
func (w *workload) injectAnywhere(kind faultKind, random *rand.Rand) {
	slots := w.slots
	if kind.harm&(kills|stops) != 0 {
		slots = slots[1:]
	}
	time.Sleep(time.Duration(random.Int64N(int64(400 * time.Millisecond))))
	w.inject(kind, slots[random.IntN(len(slots))])
}

// inject does one fault. Every other one of a kind meets actions that are made to
// last through it; the rest meet whatever is under way, such as a commit.
func (w *workload) inject(kind faultKind, s *slot) {
	victim := s.member.Load().name
	ends := kind.harm&(kills|stops) != 0
	earlier := slices.DeleteFunc(slices.Clone(w.faults), func(f fault) bool { return f.Kind != kind.name })
	stalled := len(earlier)%2 == 0 || kind.needsWorker
	if stalled {
		w.stall(s, w.revision > 0 && (kind.needsWorker || ends))
	}
	w.faults = append(w.faults, fault{Kind: kind.name, Harm: kind.harm, Node: only(!kind.hitsAll, victim), Start: time.Now()})
	kind.inject(w, s, kind.length)
	w.latestFault().End = time.Now()

	// A command that outlives its node is left to write on, into the next run.
	if stalled && !ends {
		if kind.harm&silences != 0 {
			time.Sleep(soakTimeout / 5)
		}
		w.unstall(victim)
	}
}

func (c *cluster) latestFault() *fault { return &c.faults[len(c.faults)-1] }

// stall returns once a node has an action that will not end: if possible one with the shared lock, and if asked a call to its pool.
func (w *workload) stall(s *slot, wantsWorker bool) {
	node := s.member.Load().name
	w.write("stalled."+node, "")
	w.write("stall."+node+".pool", "")
	// The pool comes first, since stalled commands can take up all of the node's workers.
	if wantsWorker {
		var posted time.Time
		w.await("a call to the pool of "+node, func() bool {
			if time.Since(posted) > 300*time.Millisecond {
				w.postJob(w.open, s, "render", "")
				posted = time.Now()
			}
			return w.stalledCall(node) != ""
		})
	}
	w.write("stall."+node, "")
	w.callers.Go(func() { w.call(w.open, s, "feed.build", "") })
	choosy := time.Now().Add(300 * time.Millisecond)
	w.await("an action on "+node, func() bool {
		stalled := w.lines("stalled." + node)
		return slices.ContainsFunc(stalled, holdsFeeds) || len(stalled) > 0 && time.Now().After(choosy)
	})
}

func holdsFeeds(stalled string) bool { return strings.HasPrefix(stalled, "feeds ") }

func (c *cluster) unstall(node string) {
	if err := errors.Join(os.RemoveAll(c.path("stall."+node)), os.RemoveAll(c.path("stall."+node+".pool"))); err != nil {
		c.t.Error(err)
	}
}

// stalledCall names an execution by a pool's worker that has stalled on a node, if there is one.
func (c *cluster) stalledCall(node string) string {
	for _, line := range c.lines("stalled." + node) {
		if _, by, _ := strings.Cut(line, " "); strings.Contains(by, ".") {
			return by
		}
	}
	return ""
}
