package e2e

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// finish lets the cluster recover with no help, stops it, and judges it.
func (w *workload) finish() *verdict {
	healed := time.Now()
	leftovers := awaitNone(func() []string { return w.idleSince(healed) })
	w.stop()
	leftovers = append(leftovers, w.awaitRest()...)
	for _, s := range w.seats {
		s.member.Load().stop()
	}
	e := w.gather(w)
	e.leftovers = leftovers
	return judge(e)
}

// awaitEnough gives a slow machine the time that it needs to do enough work.
func (w *workload) awaitEnough() {
	awaitNone(func() (lacks []string) {
		deeds := w.deeds()
		w.note(func(all *acks) { lacks = (&evidence{deeds: deeds, faults: w.faults, acks: *all}).lacking() })
		return lacks
	})
}

// idleSince lists the tasks, job types and nodes that have done nothing well since a time.
func (c *cluster) idleSince(t time.Time) (idle []string) {
	busy := map[string]bool{}
	for _, d := range c.deeds() {
		if d.began.After(t) && succeeded(d) {
			busy[d.name], busy[only(d.lock == noLock, "jobs on ")+d.node] = true, true
		}
	}
	wanted := slices.Clone(soakWork)
	for _, s := range c.seats {
		wanted = append(wanted, s.member.Load().name, "jobs on "+s.member.Load().name)
	}
	for _, what := range wanted {
		if !busy[what] {
			idle = append(idle, what+": no success after the last fault")
		}
	}
	return idle
}

// awaitRest lists what never goes away. The schedules go on, so it is enough to see each kind empty once.
func (w *workload) awaitRest() []string {
	n := w.seats[0].member.Load().node
	kinds := map[string]func() int{
		"runs that are running": func() int { return len(list[run](n, "/runs?status=running")) },
		"lock rows":             func() int { return len(list[lockRow](n, "/locks")) },
		"rows of dead nodes":    func() int { return len(w.db.column("SELECT id FROM belfry_nodes")) - len(w.seats) },
		"jobs": func() int {
			// The counts change in one transaction, so no job slips between two looks.
			return len(w.db.column("SELECT id FROM belfry_inbox")) +
				len(w.db.column("SELECT name FROM belfry_job_types WHERE pending <> 0 OR processing <> 0")) +
				len(list[job](n, "/jobs?status=pending")) + len(list[job](n, "/jobs?status=processing"))
		},
		"items": func() int {
			left := len(w.shop.column("SELECT id FROM orders WHERE sent = 0"))
			if left > 0 {
				w.call(w.t.Context(), w.seats[0], "orders", "")
			}
			return left
		},
	}
	return awaitNone(func() (left []string) {
		for _, what := range slices.Sorted(maps.Keys(kinds)) {
			if count := kinds[what](); count != 0 {
				left = append(left, fmt.Sprintf("%s: %d left", what, count))
			} else {
				delete(kinds, what)
			}
		}
		return left
	})
}

// awaitNone returns the complaints that are still there after a long wait.
func awaitNone(complaints func() []string) []string {
	for deadline := time.Now().Add(2 * patience); ; time.Sleep(170 * time.Millisecond) {
		if left := complaints(); len(left) == 0 || time.Now().After(deadline) {
			return left
		}
	}
}
