package e2e

import (
	"slices"
	"time"
)

// evictedBefore reports whether, by a time, others had rightly taken over from
// the node that did an execution. A killed node does not count: its commands must be gone.
func (e *evidence) evictedBefore(d *execution, t time.Time) bool {
	return slices.ContainsFunc(e.lives, func(l life) bool {
		killed := func(f fault) bool { return f.harm&kills != 0 && f.node == l.node && f.start.Before(l.ended) }
		return l.node == d.node && l.evicted() && l.ended.Before(t.Add(clockStep)) &&
			e.belongs(d, l) && !slices.ContainsFunc(e.faults, killed)
	})
}

// belongs reports whether an execution was claimed in a life of its node. A run's
// record says so. A job's command may begin a moment after the next life has.
func (e *evidence) belongs(d *execution, l life) bool {
	if d.lock != noLock {
		return e.runs[d.id].life == l.id
	}
	next := slices.IndexFunc(e.lives, func(other life) bool { return other.node == l.node && other.id > l.id })
	return d.began.After(l.started) && (next < 0 || d.began.Before(e.lives[next].started.Add(soakTimeout/2)))
}

// whyRepeated names what allows again to follow first, or returns nothing.
func (e *evidence) whyRepeated(first, again *execution) string {
	if first.outcome == "failed" {
		return "a failure on purpose"
	}
	// A node that wakes up may still begin what it had claimed, so the stale execution can be the second.
	if e.evictedBefore(first, again.began) || e.evictedBefore(again, again.began) {
		return "an eviction"
	}
	for _, f := range e.faults {
		switch {
		case !f.hit(first.node) || f.start.After(again.began):
		case f.harm&kills != 0:
			return "kill -9"
		case f.harm&stops != 0 && (first.outcome == "" || first.lastSeen.After(f.start.Add(-time.Second))):
			return "SIGTERM"
		// An item's `done` is tried once, where the end of a run or job waits for the database.
		case f.harm&disconnects != 0 && first.name == "orders" && first.outcome == "ok" && f.end.After(first.began):
			return "a lost connection"
		}
	}
	return ""
}

// strayEvictions are those of nodes that no fault had silenced. Only a machine
// that starves a node for all of node_timeout may cause one.
func (e *evidence) strayEvictions() []life {
	return slices.DeleteFunc(slices.Clone(e.lives), func(l life) bool {
		return !l.evicted() || slices.ContainsFunc(e.faults, func(f fault) bool {
			return f.harm&silences != 0 && f.node == l.node && f.start.Before(l.ended) && f.end.After(l.lastBeat)
		})
	})
}
