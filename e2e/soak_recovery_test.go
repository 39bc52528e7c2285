package e2e

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// finish lets the cluster recover with no help, stops it, and returns the evidence.
func (w *workload) finish() *evidence {
	w.stop()
	leftovers := slices.Concat(w.awaitWork(), w.awaitIdle(), w.awaitChains())
	for _, s := range w.slots {
		s.member.Load().stop()
	}
	e := w.gather(w)
	e.Leftovers = leftovers
	return e
}

// awaitEnough gives a slow machine the time that it needs to do enough work.
func (w *workload) awaitEnough() {
	awaitNone(func() (lacks []string) {
		executions := w.executions()
		w.note(func(all *acks) { lacks = (&evidence{executions: executions, Faults: w.faults, Acks: *all}).lacking() })
		// Whether the service's limits were reached depends on the machine, where the other trials follow from the faults.
		v := &verdict{evidence: &evidence{executions: executions, Faults: w.faults}, breaches: map[rule][]string{}, judged: map[rule]int{}}
		v.checkService()
		if v.judged[ruleConcurrency] == 0 || v.judged[ruleRate] == 0 {
			lacks = append(lacks, "calls at the service's limits")
		}
		return lacks
	})
}

// awaitWork lists the tasks, job types and nodes that never succeed again. It
// asks for one thing at a time, so that on a slow machine none crowds out another.
func (w *workload) awaitWork() []string {
	ctx := w.t.Context()
	healed := time.Now()
	first := w.slots[0]
	requests := map[string]func(){
		"feed.build":   func() { w.call(ctx, first, "feed.build", "") },
		"feed.publish": func() { w.call(ctx, first, "feed.publish", "") },
		"daily":        func() { w.callDaily(ctx, first, 0) },
		"orders":       func() { w.insertItem(); w.call(ctx, first, "orders", "") },
		"mail":         func() { w.insertJob("mail", "") },
	}
	if w.revision > 0 {
		maps.Copy(requests, map[string]func(){
			"feed.warm":     func() { w.call(ctx, first, "feed.warm", "") },
			"export":        func() { w.call(ctx, first, "export", "") },
			"chain.publish": func() { w.callChain(ctx, first, first) },
			"render":        func() { w.insertJob("render", "") },
			"sync":          func() { w.insertSyncs(1) },
		})
	}
	for _, name := range soakSchedules {
		requests[name] = func() {}
	}
	for _, s := range w.slots {
		requests["runs on "+s.member.Load().name] = func() { w.callDaily(ctx, s, 0) }
		requests["jobs on "+s.member.Load().name] = func() { w.postJob(ctx, s, "mail", "") }
	}
	return awaitNone(func() (idle []string) {
		for _, d := range w.executions() {
			if d.began.After(healed) && succeeded(d) {
				delete(requests, d.name)
				delete(requests, only(d.isJob(), "jobs on ")+only(!d.isJob(), "runs on ")+d.node)
			}
		}
		for what, request := range requests {
			request()
			idle = append(idle, what+": no success after the last fault")
		}
		return idle
	})
}

// awaitIdle lists what never goes away. The schedules go on, so it is enough to see each kind empty once.
func (w *workload) awaitIdle() []string {
	n := w.slots[0].member.Load().node
	kinds := map[string]func() int{
		"runs that are running": func() int { return len(list[run](n, "/runs?status=running")) },
		"lock rows":             func() int { return len(list[lockRow](n, "/locks")) },
		"rows of dead nodes":    func() int { return len(w.db.column("SELECT id FROM belfry_nodes")) - len(w.slots) },
		"stored triggers":       func() int { return len(w.db.column("SELECT id FROM belfry_requests WHERE ended_at IS NULL")) },
		"turns of order keys":   func() int { return len(w.db.column("SELECT job_id FROM belfry_job_turns")) },
		"jobs": func() int {
			// The counts change in one transaction, so no job slips between two looks.
			return len(w.db.column("SELECT id FROM belfry_inbox")) +
				len(w.db.column("SELECT name FROM belfry_job_types WHERE pending <> 0 OR processing <> 0")) +
				len(list[job](n, "/jobs?status=pending")) + len(list[job](n, "/jobs?status=processing"))
		},
		"items": func() int {
			left := len(w.shop.column("SELECT id FROM orders WHERE sent = 0"))
			if left > 0 {
				w.call(w.t.Context(), w.slots[0], "orders", "")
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

// awaitChains lists the dates whose first steps are done, and whose last never is.
func (w *workload) awaitChains() []string {
	return awaitNone(func() (left []string) {
		for _, date := range w.db.column(`SELECT business_date FROM belfry_runs WHERE status = 'ok' AND task LIKE 'chain.%'
			GROUP BY business_date HAVING COUNT(DISTINCT task) IN (2, 3)`) {
			left = append(left, "the chain has not ended for "+date)
		}
		return left
	})
}

// awaitNone returns the complaints that are still there after a long wait.
func awaitNone(complaints func() []string) []string {
	for deadline := time.Now().Add(2 * patience); ; {
		asked := time.Now()
		if left := complaints(); len(left) == 0 || asked.After(deadline) {
			return left
		}
		// The proxies are in this process, and a long ledger must not starve them.
		time.Sleep(170*time.Millisecond + min(3*time.Since(asked), time.Second))
	}
}
