package e2e

import (
	"slices"
	"time"
)

// evictedBefore reports whether, by a time, others had rightly taken over from
// the node that did an execution. A killed node does not count: its commands must be gone.
func (e *evidence) evictedBefore(d *execution, t time.Time) bool {
	_, found := e.evictionOf(d, t)
	return found
}

func (e *evidence) evictionOf(d *execution, before time.Time) (life, bool) {
	for _, l := range e.Lives {
		killed := func(f fault) bool { return f.Harm&kills != 0 && f.Node == l.Node && f.Start.Before(l.Ended) }
		evicted := l.Node == d.node && l.evicted() && l.Ended.Before(before.Add(clockStep))
		if evicted && e.belongs(d, l) && !slices.ContainsFunc(e.Faults, killed) {
			return l, true
		}
	}
	return life{}, false
}

// metSilence reports whether an execution was at work, or not yet recorded, when its node missed its heartbeats.
func (e *evidence) metSilence(d *execution) bool {
	return slices.ContainsFunc(e.Silences, func(s silence) bool {
		ofItsNode := func(l life) bool { return l.ID == s.Life && l.Node == d.node }
		near := d.began.Before(s.Until.Add(minSilence)) && d.lastSeen.After(s.From.Add(-minSilence))
		return near && slices.ContainsFunc(e.Lives, ofItsNode)
	})
}

// wasAbandoned reports whether the caller of a remote handler may have gone away while it was at work.
func (e *evidence) wasAbandoned(d *execution) bool {
	cutShort := func(f fault) bool {
		return f.Harm&(kills|stops) != 0 && f.Node == d.node && f.Start.Before(d.lastSeen)
	}
	return d.isRemote() && (d.outcome == "" || slices.ContainsFunc(e.Faults, cutShort) || e.evictedBefore(d, d.lastSeen) || e.metSilence(d))
}

// whyOverlapped names what allows an overlap, or returns nothing. Only what Belfry
// cannot stop is allowed, and only if its fence lets the application refuse it.
func (e *evidence) whyOverlapped(first, second *execution) string {
	stale := first
	if second.fence < first.fence {
		stale = second
	}
	if stale.fence == 0 || first.fence == second.fence {
		return ""
	}
	if e.wasAbandoned(stale) {
		return "a remote handler"
	}
	l, evicted := e.evictionOf(stale, second.began)
	froze := func(f fault) bool { return f.Harm&freezesHost != 0 && f.silenced(l) }
	return only(evicted && slices.ContainsFunc(e.Faults, froze), "a frozen host")
}

func (f fault) silenced(l life) bool {
	return f.Harm&silences != 0 && f.Node == l.Node && f.Start.Before(l.Ended) && f.End.After(l.LastBeat)
}

// belongs reports whether an execution was claimed in a life of its node. A run's
// record says so. A job's command may begin a moment after the next life has.
func (e *evidence) belongs(d *execution, l life) bool {
	if !d.isJob() {
		return e.Runs[d.id].Life == l.ID
	}
	next := slices.IndexFunc(e.Lives, func(other life) bool { return other.Node == l.Node && other.ID > l.ID })
	return d.began.After(l.Started) && (next < 0 || d.began.Before(e.Lives[next].Started.Add(soakTimeout/2)))
}

// whyRepeated names what allows again to follow first, or returns nothing.
func (e *evidence) whyRepeated(first, again *execution) string {
	if first.outcome == "failed" {
		return "a failure on purpose"
	}
	if first.name == "render.timed" && e.Codes[attemptKey(first.id, first.attempt)] == "timeout" {
		return "a frozen worker"
	}
	// A node that wakes up may still begin what it had claimed, so the stale execution can be the second.
	if e.evictedBefore(first, again.began) || e.evictedBefore(again, again.began) {
		return "an eviction"
	}
	for _, f := range e.Faults {
		switch {
		case !f.hit(first.node) || f.Start.After(again.began):
		case f.KilledCall == first.by:
			return "a killed worker"
		case f.Harm&kills != 0:
			return "kill -9"
		case f.Harm&stops != 0 && (first.outcome == "" || first.lastSeen.After(f.Start.Add(-time.Second))):
			return "SIGTERM"
		case f.Harm&stops != 0 && slices.Contains(e.GaveUp, first.node) && e.Codes[attemptKey(first.id, first.attempt)] == "interrupted":
			return "a shutdown that could not record it"
		// An item's `done` is tried once, where the end of a run or job waits for the database.
		case f.Harm&disconnects != 0 && first.name == "orders" && first.outcome == "ok" && f.End.After(first.began):
			return "a lost connection"
		}
	}
	return only(e.metSilence(first), "missed heartbeats")
}

// wasStarved reports whether the machine was seen to be overloaded while a node was silent.
func (e *evidence) wasStarved(l life) bool {
	return slices.ContainsFunc(e.Starved, func(t time.Time) bool { return t.After(l.LastBeat) && t.Before(l.Ended) })
}

// strayEvictions are those of nodes that no fault had silenced. Only a machine
// that starves a node may cause one.
func (e *evidence) strayEvictions() []life {
	return slices.DeleteFunc(slices.Clone(e.Lives), func(l life) bool {
		return !l.evicted() || slices.ContainsFunc(e.Faults, func(f fault) bool { return f.silenced(l) })
	})
}
