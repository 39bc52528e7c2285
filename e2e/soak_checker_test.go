package e2e

import (
	"fmt"
	"slices"
	"time"
)

// A rule is a promise that the evidence can break.
type rule string

const (
	ruleOverlap       rule = "runs under one lock, or attempts at one job, overlapped"
	ruleLost          rule = "acknowledged work was lost"
	ruleOutcome       rule = "an outcome is wrong, or there are two"
	ruleRepeat        rule = "work was repeated with no fault to cause it"
	ruleDate          rule = "a finished date ran again"
	ruleDue           rule = "a due time fired twice"
	ruleAnswer        rule = "a worker's answer was credited to another call"
	ruleOutlived      rule = "a worker or a command outlived its node"
	ruleOrder         rule = "a job overtook or overlapped an earlier one of its order key, or was stranded"
	ruleConcurrency   rule = "a service had more calls at a time than it allows"
	ruleRate          rule = "a service had calls faster than its rate"
	ruleBell          rule = "an outage did not ring the bell once"
	ruleChain         rule = "a step of a chain started before its predecessors, twice or never"
	ruleHold          rule = "work went on after hold --wait"
	ruleMakeUp        rule = "a held trigger was made up twice or never"
	ruleReload        rule = "a reload was acknowledged and not in effect"
	ruleFence         rule = "a fence did not grow"
	ruleRecovery      rule = "something did not recover"
	ruleEviction      rule = "a node was evicted, though no fault or overload had silenced it"
	ruleMemory        rule = "a node takes too much memory, or more and more"
	ruleTooLittleWork rule = "too little happened to prove anything"
)

// trials has the cases that put a rule to the test. A soak with none of one proves nothing about it.
var trials = []struct {
	rule  rule
	cases string
}{
	{ruleAnswer, "answers of workers"},
	{ruleOutlived, "workers at work when their node was killed"},
	{ruleOrder, "jobs behind another of their order key"},
	{ruleConcurrency, "calls that filled the service's concurrency"},
	{ruleRate, "calls that came at the service's full rate"},
	{ruleBell, "outages of the service"},
	{ruleChain, "chain steps that fell due"},
	{ruleHold, "holds that turned work away"},
	{ruleMakeUp, "held dates to make up"},
	{ruleReload, "actions asked for after a reload"},
	{ruleFence, "fences compared with the one before"},
}

// A verdict has the breaches of each rule, and counts what was judged and what was allowed.
type verdict struct {
	*evidence
	breaches        map[rule][]string
	judged          map[rule]int
	repeats         map[string]int
	excusedOverlaps map[string]int
}

func judge(e *evidence) *verdict {
	v := &verdict{
		evidence: e, breaches: map[rule][]string{}, judged: map[rule]int{}, repeats: map[string]int{}, excusedOverlaps: map[string]int{},
	}
	v.checkOverlaps(ruleOverlap, v.exclusiveOf)
	v.checkTriggers()
	v.checkJobs()
	v.checkItems()
	v.checkDates()
	v.checkDueTimes()
	v.checkSurvivors()
	v.checkOrder()
	v.checkService()
	v.checkChains()
	v.checkHolds()
	v.checkMadeUpTriggers()
	v.checkReloads()
	v.checkFences()
	v.checkLongSoak()
	for _, left := range e.Leftovers {
		v.breach(ruleRecovery, "%s", left)
	}
	for _, lack := range e.lacking() {
		v.breach(ruleTooLittleWork, "%s", lack)
	}
	for _, trial := range trials {
		if v.judged[trial.rule] == 0 {
			v.breach(ruleTooLittleWork, "no %s", trial.cases)
		}
	}
	return v
}

func (v *verdict) breach(r rule, format string, args ...any) {
	v.breaches[r] = append(v.breaches[r], fmt.Sprintf(format, args...))
}

// overlaps returns the pairs in which the first wrote a line after the second began.
func overlaps(executions []*execution) (pairs [][2]*execution) {
	var atWork []*execution
	for _, d := range executions {
		atWork = slices.DeleteFunc(atWork, func(other *execution) bool { return other.lastLine < d.firstLine })
		for _, other := range atWork {
			pairs = append(pairs, [2]*execution{other, d})
		}
		atWork = append(atWork, d)
	}
	return pairs
}

// exclusiveOf names the lock or the job that an execution must have to itself. A job with an order key is left to its key.
func (e *evidence) exclusiveOf(d *execution) string {
	if d.isJob() {
		return only(e.orderKeyOf(d) == "", fmt.Sprint("job ", d.id))
	}
	return d.lock
}

func (v *verdict) checkOverlaps(r rule, key func(*execution) string) {
	for _, executions := range groupExecutions(v.executions, key) {
		for _, pair := range overlaps(executions) {
			if why := v.whyOverlapped(pair[0], pair[1]); why != "" {
				v.excusedOverlaps[why]++
			} else {
				v.breach(r, "%s and %s", pair[0], pair[1])
			}
		}
	}
}

// checkTriggers compares the ledger with the history, and both with what callers were told.
func (v *verdict) checkTriggers() {
	byRun := map[int64]*execution{}
	for _, d := range v.executions {
		if d.isJob() {
			continue
		}
		recorded, found := v.Runs[d.id]
		switch {
		case !found:
			v.breach(ruleLost, "%s is not in the history", d)
		case d.name == "orders": // one run has many items, and outlives their failures
		case byRun[d.id] != nil:
			v.breach(ruleRepeat, "%s and %s are one run", byRun[d.id], d)
		case recorded.Status == "ok" && d.outcome != "ok":
			v.breach(ruleOutcome, "%s is recorded as ok", d)
		}
		byRun[d.id] = d
	}
	for _, t := range v.Acks.Triggers {
		switch {
		case t.Outcome != "ok":
		case byRun[t.Run] == nil && t.Task != "orders":
			v.breach(ruleLost, "run %d of %s was answered ok and never began", t.Run, t.Task)
		case v.Runs[t.Run].Status != "ok":
			v.breach(ruleOutcome, "run %d of %s was answered ok and is recorded as %q", t.Run, t.Task, v.Runs[t.Run].Status)
		}
	}
}

func (v *verdict) checkJobs() {
	byPayload := v.byPayload()
	for payload, id := range v.Acks.Jobs {
		executions := byPayload[payload]
		isDone := slices.ContainsFunc(executions, succeeded) && len(v.Acks.Outcomes[executions[0].id]) > 0
		if len(executions) == 0 && v.Acks.OrderKeys[payload] != "" {
			v.breach(ruleOrder, "the job with the payload %s (id %d) of %s never began", payload, id, v.Acks.OrderKeys[payload])
		} else if !isDone || id != 0 && id != executions[0].id {
			v.breach(ruleLost, "the job with the payload %s (id %d) has only %v", payload, id, executions)
		}
	}
	for _, executions := range byPayload {
		if i := slices.IndexFunc(executions, func(d *execution) bool { return d.id != executions[0].id }); i >= 0 {
			v.breach(ruleRepeat, "one request became two jobs: %s and %s", executions[0], executions[i])
		}
	}

	byJob := groupExecutions(v.executions, func(d *execution) string { return only(d.isJob(), fmt.Sprint(d.id)) })
	v.checkRepeats("jobs", byJob)
	byCall := groupExecutions(v.executions, func(d *execution) string { return only(d.isPooled(), d.by) })
	for id, outcomes := range v.Acks.Outcomes {
		executions := byJob[fmt.Sprint(id)]
		i := slices.IndexFunc(executions, func(d *execution) bool { return d.by == outcomes[0].By })
		answered := byCall[outcomes[0].By]
		if len(answered) > 0 {
			v.judged[ruleAnswer]++
		}
		switch {
		case len(answered) > 0 && i < 0:
			v.breach(ruleAnswer, "job %d has the answer of %s", id, answered[0])
		case len(outcomes) > 1 || outcomes[0].Status != "completed" || i < 0 || !succeeded(executions[i]):
			v.breach(ruleOutcome, "job %d ended as %v after %v", id, outcomes, executions)
		case slices.ContainsFunc(executions, func(d *execution) bool { return d.attempt > executions[i].attempt }):
			v.breach(ruleOutcome, "job %d has the outcome of an attempt that was not its last: %s of %v", id, outcomes[0].By, executions)
		}
	}
}

func (v *verdict) checkItems() {
	byItem := v.bySubject("orders")
	v.checkRepeats("items", byItem)
	for _, item := range v.Acks.Items {
		if !slices.ContainsFunc(byItem[item], succeeded) {
			v.breach(ruleLost, "item %s has only %v", item, byItem[item])
		}
	}
}

func (v *verdict) checkDates() {
	byTask := map[string]map[string][]*execution{}
	for _, task := range append([]string{"daily"}, chainHeads...) {
		byTask[task] = v.bySubject(task)
		v.checkOncePerDate(ruleDate, byTask[task])
	}
	for _, t := range v.Acks.Triggers {
		if executions := byTask[t.Task][t.Date]; t.Outcome == "skipped already_ran" && !slices.ContainsFunc(executions, v.isRecordedOK) {
			v.breach(ruleLost, "%s of %s was skipped as done, and has only %v", t.Date, t.Task, executions)
		}
	}
}

func (v *verdict) checkOncePerDate(r rule, byDate map[string][]*execution) {
	v.checkRepeats("dates", byDate)
	for _, executions := range byDate {
		i := slices.IndexFunc(executions, v.isRecordedOK)
		for j, d := range executions {
			// Run ids give the order of the starts, which a frozen node's command can be late for.
			if i >= 0 && j != i && (d.id > executions[i].id || v.isRecordedOK(d)) {
				v.breach(r, "%s after %s", d, executions[i])
			}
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
	for _, f := range v.Firings {
		due := firing{Name: f.Name, NextDue: f.NextDue}
		if other, taken := byDue[due]; taken {
			v.breach(ruleDue, "%s has %d and %d for the due time before %s", f.Name, other, f.ID, f.NextDue)
		}
		byDue[due], fired[firing{Name: f.Name, ID: f.ID}] = f.ID, true
	}
	for _, d := range v.executions {
		if slices.Contains(soakSchedules, d.name) && !fired[firing{Name: d.name, ID: d.id}] {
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
	for _, t := range e.Acks.Triggers {
		counts[t.Outcome]++
	}
	for _, id := range e.Acks.Jobs {
		counts[only(id == 0, "inbox ")+"jobs"]++
	}
	counts["items"], counts["faults that met an action"] = len(e.Acks.Items), e.faultsThatMetAnAction()
	wanted := []string{
		"mail failed", "orders failed", "skipped already_running", "skipped already_ran",
		"jobs", "inbox jobs", "items", "faults that met an action",
	}
	for _, name := range slices.Concat(firstWork, laterWork) {
		wanted = append(wanted, name+" ok")
	}
	for _, what := range wanted {
		if least := max(len(e.Faults)/3, 1); counts[what] < least {
			lacks = append(lacks, fmt.Sprintf("%s: %d, want at least %d", what, counts[what], least))
		}
	}
	return lacks
}

func (e *evidence) faultsThatMetAnAction() (n int) {
	for _, f := range e.Faults {
		if slices.ContainsFunc(e.executions, func(d *execution) bool { return f.hit(d.node) && d.wasAtWork(f.Start) }) {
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

func (e *evidence) byPayload() map[string][]*execution {
	return groupExecutions(e.executions, func(d *execution) string { return only(d.isJob() && d.subject != "-", d.subject) })
}

func (e *evidence) isRecordedOK(d *execution) bool { return e.Runs[d.id].Status == "ok" }

func succeeded(d *execution) bool { return d.outcome == "ok" }

func only(wanted bool, text string) string {
	if wanted {
		return text
	}
	return ""
}
