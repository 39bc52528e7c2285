package e2e

import (
	"fmt"
	"slices"
	"time"
)

// A rule is a promise that the evidence can break.
type rule string

const (
	ruleOverlap       rule = "runs under one lock overlapped"
	ruleLost          rule = "acknowledged work was lost"
	ruleOutcome       rule = "an outcome is wrong, or there are two"
	ruleRepeat        rule = "work was repeated with no fault to cause it"
	ruleDate          rule = "a finished date ran again"
	ruleDue           rule = "a due time fired twice"
	ruleRecovery      rule = "something did not recover"
	ruleTooLittleWork rule = "too little happened to prove anything"
)

// A verdict has the breaches of each rule, and counts what was allowed.
type verdict struct {
	*evidence
	breaches        map[rule][]string
	repeats         map[string]int
	excusedOverlaps int
}

func judge(e *evidence) *verdict {
	v := &verdict{evidence: e, breaches: map[rule][]string{}, repeats: map[string]int{}}
	v.checkLocks()
	v.checkTriggers()
	v.checkJobs()
	v.checkItems()
	v.checkDates()
	v.checkDueTimes()
	for _, left := range e.leftovers {
		v.breach(ruleRecovery, "%s", left)
	}
	for _, lack := range e.lacking() {
		v.breach(ruleTooLittleWork, "%s", lack)
	}
	return v
}

func (v *verdict) breach(r rule, format string, args ...any) {
	v.breaches[r] = append(v.breaches[r], fmt.Sprintf(format, args...))
}

// overlaps returns the pairs under one lock in which the first wrote a line after the second began.
func overlaps(executions []*execution) (pairs [][2]*execution) {
	atWork := map[string][]*execution{}
	for _, d := range executions {
		if d.lock == noLock {
			continue
		}
		others := slices.DeleteFunc(atWork[d.lock], func(other *execution) bool { return other.lastLine < d.firstLine })
		for _, other := range others {
			pairs = append(pairs, [2]*execution{other, d})
		}
		atWork[d.lock] = append(others, d)
	}
	return pairs
}

func (v *verdict) checkLocks() {
	for _, pair := range overlaps(v.executions) {
		first := pair[0]
		second := pair[1]
		if v.evictedBefore(first, second.began) || v.evictedBefore(second, second.began) {
			v.excusedOverlaps++
		} else {
			v.breach(ruleOverlap, "%s and %s", first, second)
		}
	}
}

// checkTriggers compares the ledger with the history, and both with what callers were told.
func (v *verdict) checkTriggers() {
	byRun := map[int64]*execution{}
	for _, d := range v.executions {
		if d.lock == noLock {
			continue
		}
		recorded, found := v.runs[d.id]
		switch {
		case !found:
			v.breach(ruleLost, "%s is not in the history", d)
		case d.name == "orders": // one run has many items, and outlives their failures
		case byRun[d.id] != nil:
			v.breach(ruleRepeat, "%s and %s are one run", byRun[d.id], d)
		case recorded.status == "ok" && d.outcome != "ok":
			v.breach(ruleOutcome, "%s is recorded as ok", d)
		}
		byRun[d.id] = d
	}
	for _, t := range v.acks.triggers {
		switch {
		case t.outcome != "ok":
		case byRun[t.run] == nil && t.task != "orders":
			v.breach(ruleLost, "run %d of %s was answered ok and never began", t.run, t.task)
		case v.runs[t.run].status != "ok":
			v.breach(ruleOutcome, "run %d of %s was answered ok and is recorded as %q", t.run, t.task, v.runs[t.run].status)
		}
	}
}

func (v *verdict) checkJobs() {
	byPayload := v.bySubject("mail")
	for payload, id := range v.acks.jobs {
		executions := byPayload[payload]
		if !slices.ContainsFunc(executions, succeeded) || len(v.acks.outcomes[executions[0].id]) == 0 || id != 0 && id != executions[0].id {
			v.breach(ruleLost, "the job with the payload %s (id %d) has only %v", payload, id, executions)
		}
	}
	for _, executions := range byPayload {
		if i := slices.IndexFunc(executions, func(d *execution) bool { return d.id != executions[0].id }); i >= 0 {
			v.breach(ruleRepeat, "one request became two jobs: %s and %s", executions[0], executions[i])
		}
	}

	byJob := groupExecutions(v.executions, func(d *execution) string { return only(d.lock == noLock, fmt.Sprint(d.id)) })
	v.checkRepeats("jobs", byJob)
	for id, outcomes := range v.acks.outcomes {
		executions := byJob[fmt.Sprint(id)]
		i := slices.IndexFunc(executions, func(d *execution) bool { return d.by == outcomes[0].by })
		switch {
		case len(outcomes) > 1 || outcomes[0].status != "completed" || i < 0 || !succeeded(executions[i]):
			v.breach(ruleOutcome, "job %d ended as %v after %v", id, outcomes, executions)
		case slices.ContainsFunc(executions, func(d *execution) bool { return d.attempt > executions[i].attempt }):
			v.breach(ruleOutcome, "job %d has the outcome of an attempt that was not its last: %s of %v", id, outcomes[0].by, executions)
		}
	}
}

func (v *verdict) checkItems() {
	byItem := v.bySubject("orders")
	v.checkRepeats("items", byItem)
	for _, item := range v.acks.items {
		if !slices.ContainsFunc(byItem[item], succeeded) {
			v.breach(ruleLost, "item %s has only %v", item, byItem[item])
		}
	}
}

func (v *verdict) checkDates() {
	byDate := v.bySubject("daily")
	v.checkRepeats("dates", byDate)
	for _, executions := range byDate {
		i := slices.IndexFunc(executions, v.isRecordedOK)
		for j, d := range executions {
			// Run ids give the order of the starts, which a frozen node's command can be late for.
			if i >= 0 && j != i && (d.id > executions[i].id || v.isRecordedOK(d)) {
				v.breach(ruleDate, "%s after %s", d, executions[i])
			}
		}
	}
	for _, t := range v.acks.triggers {
		if t.outcome == "skipped already_ran" && !slices.ContainsFunc(byDate[t.date], v.isRecordedOK) {
			v.breach(ruleLost, "%s was skipped as done, and has only %v", t.date, byDate[t.date])
		}
	}
}

func (v *verdict) checkRepeats(what string, groups map[string][]*execution) {
	for _, executions := range groups {
		for i, again := range executions[1:] {
			if why := v.whyRepeated(executions[i], again); why != "" {
				v.repeats[what+" after "+why]++
			} else {
				v.breach(ruleRepeat, "%s after %s", again, executions[i])
			}
		}
	}
}

// checkDueTimes wants each scheduled execution to have a due time, and no due time to have two runs or jobs.
func (v *verdict) checkDueTimes() {
	byDue := map[firing]int64{}
	fired := map[firing]bool{}
	for _, f := range v.firings {
		due := firing{name: f.name, nextDue: f.nextDue}
		if other, taken := byDue[due]; taken {
			v.breach(ruleDue, "%s has %d and %d for the due time before %s", f.name, other, f.id, f.nextDue)
		}
		byDue[due], fired[firing{name: f.name, id: f.id}] = f.id, true
	}
	for _, d := range v.executions {
		if slices.Contains(soakSchedules, d.name) && !fired[firing{name: d.name, id: d.id}] {
			v.breach(ruleDue, "%s did not move its schedule on", d)
		}
	}
}

// lacking lists what there was too little of. More faults ask for more work.
func (e *evidence) lacking() (lacks []string) {
	counts := map[string]int{}
	for _, d := range e.executions {
		counts[d.name+" "+d.outcome]++
	}
	for _, t := range e.acks.triggers {
		counts[t.outcome]++
	}
	for _, id := range e.acks.jobs {
		counts[only(id == 0, "inbox ")+"jobs"]++
	}
	counts["items"], counts["faults that met an action"] = len(e.acks.items), e.faultsThatMetAnAction()
	wanted := []string{
		"mail failed", "orders failed", "skipped already_running", "skipped already_ran",
		"jobs", "inbox jobs", "items", "faults that met an action",
	}
	for _, name := range soakWork {
		wanted = append(wanted, name+" ok")
	}
	for _, what := range wanted {
		if least := max(len(e.faults)/3, 1); counts[what] < least {
			lacks = append(lacks, fmt.Sprintf("%s: %d, want at least %d", what, counts[what], least))
		}
	}
	return lacks
}

func (e *evidence) faultsThatMetAnAction() (n int) {
	for _, f := range e.faults {
		if slices.ContainsFunc(e.executions, func(d *execution) bool { return f.hit(d.node) && d.wasAtWork(f.start) }) {
			n++
		}
	}
	return n
}

// wasAtWork allows for the time between the last line of an execution and its being killed.
func (d *execution) wasAtWork(t time.Time) bool {
	return d.began.Before(t) && (d.lastSeen.After(t) || d.outcome == "" && d.lastSeen.Add(soakTimeout).After(t))
}

func (e *evidence) bySubject(name string) map[string][]*execution {
	return groupExecutions(e.executions, func(d *execution) string { return only(d.name == name, d.subject) })
}

func (e *evidence) isRecordedOK(d *execution) bool { return e.runs[d.id].status == "ok" }

func succeeded(d *execution) bool { return d.outcome == "ok" }

func only(wanted bool, text string) string {
	if wanted {
		return text
	}
	return ""
}
