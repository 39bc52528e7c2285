package e2e

import (
	"fmt"
	"time"
)

// briefSoak leaves out the rules about evictions and memory.
func briefSoak(e *evidence) { e.Memory = nil }

func overlapCases() map[string]checkerCase {
	runs := overlapping("a/20 feed.build feeds 20 1 -", "b/21 feed.publish feeds 21 1 -")
	attempts := overlapping("a/20 mail - 9 1 9", "b/21 mail - 9 2 9")
	calls := overlapping("a/http20 export export 20 1 -", "b/http21 export export 21 1 -")
	froze := harmed(silences|freezesHost, "a", 96)
	frozenIn := func(l life) []change { return []change{briefSoak, froze, evictA(l)} }
	return map[string]checkerCase{
		"nothing wrong": {},

		"overlap":                              {runs, nil, ruleOverlap},
		"run that was killed before the next":  {runs[:2], nil, ""},
		"overlap by a frozen or cut-off node":  {runs, []change{evictedA}, ruleOverlap},
		"attempts overlap after an eviction":   {attempts, []change{evictedA}, ruleOverlap},
		"overlap by a frozen host":             {runs, []change{evictedA, froze}, ""},
		"attempts overlap by a frozen host":    {attempts, []change{evictedA, froze}, ""},
		"frozen host with no fence to tell by": {runs, []change{evictedA, froze, withFence("a/20", 0), oldNodes("a")}, ruleOverlap},
		"frozen host before its eviction":      {runs, frozenIn(life{ID: 1, LastBeat: at(96), Ended: at(104)}), ruleOverlap},
		"frozen host that was not evicted":     {runs, frozenIn(life{ID: 1, LastBeat: at(96), Ended: at(97)}), ruleOverlap},
		"frozen host in another life":          {runs, frozenIn(life{ID: 7, LastBeat: at(95), Ended: at(100)}), ruleOverlap},
		"frozen host that was killed":          {runs, []change{evictedA, froze, harmed(kills, "a", 99)}, ruleOverlap},
		"handler whose caller hung up":         {calls, nil, ""},
		"handler whose caller waited":          {append(calls, "ok a/http20 export export 20 1 -"), nil, ruleOverlap},
	}
}

// oldNodes also adds two fences of another node, which are then all that is left to compare.
func oldNodes(names ...string) change {
	return func(e *evidence) {
		e.OldNodes = names
		for fence := range int64(2) {
			e.executions = append(e.executions, &execution{node: "c", name: "orders", lock: "c", id: 6 + fence, fence: fence + 1,
				subject: fmt.Sprint(90 + fence), firstLine: 1000 + int(fence), lastLine: 1000 + int(fence)})
		}
	}
}

func recordCases() map[string]checkerCase {
	twoOutcomes := withOutcomes(2, jobOutcome{"completed", "a/10"}, jobOutcome{"failed", ""})
	neverDone := answeredTrigger{Task: "daily", Date: "1990-01-09", Outcome: "skipped already_ran"}
	return map[string]checkerCase{
		"job that never ran":        {nil, []change{func(e *evidence) { e.Acks.Jobs["9"] = 9 }}, ruleLost},
		"job that never ended":      {nil, []change{func(e *evidence) { delete(e.Acks.Outcomes, 2) }}, ruleLost},
		"item that never ran":       {nil, []change{func(e *evidence) { e.Acks.Items = []string{"7", "9"} }}, ruleLost},
		"run outside the history":   {nil, []change{func(e *evidence) { delete(e.Runs, 2) }}, ruleLost},
		"ok for no run":             {nil, []change{withAnswer(answeredTrigger{Task: "feed.build", Outcome: "ok", Run: 99})}, ruleLost},
		"date skipped and not done": {nil, []change{withAnswer(neverDone)}, ruleLost},

		"two outcomes":                {nil, []change{twoOutcomes}, ruleOutcome},
		"outcome of a failed attempt": {nil, []change{withOutcomes(1, jobOutcome{"completed", "a/8"})}, ruleOutcome},
		"outcome of a lost claim": {
			twice("mail - 9 1 9", "mail - 9 2 9"), []change{evictedA, withOutcomes(9, jobOutcome{"completed", "a/20"})}, ruleOutcome,
		},
		"ok that was written over": {nil, []change{withStatus(1, "error")}, ruleOutcome},
		"ok for an unfinished run": {[]string{"begin a/20 feed.build feeds 20 1 -"}, []change{withStatus(20, "ok")}, ruleOutcome},

		"due time twice":       {nil, []change{func(e *evidence) { e.Firings = append(e.Firings, firing{"beat", "noon", 20}) }}, ruleDue},
		"run with no due time": {[]string{"begin a/20 beat beat 20 1 -"}, nil, ruleDue},

		"lock left behind": {nil, []change{func(e *evidence) { e.Leftovers = []string{"lock rows: 1 left"} }}, ruleRecovery},

		"no contention": {nil, []change{func(e *evidence) { e.Acks.Triggers[1].Outcome = skippedHeld }}, ruleTooLittleWork},
		"faults that met no one": {
			nil, []change{func(e *evidence) { e.Faults = append(e.Faults, make([]fault, 7)...) }}, ruleTooLittleWork,
		},
	}
}

func repeatCases() map[string]checkerCase {
	jobTwice := twice("mail - 9 1 9", "mail - 9 2 9")
	callTwice := done("a/20.1 render - 9 1 9", "b/21.1 render - 9 2 9")
	timedTwice := done("a/20.1 render.timed - 9 1 9", "b/21.1 render.timed - 9 2 9")
	itemTwice := twice("orders orders 20 1 9", "orders orders 21 1 9")
	dateTwice := twice("daily daily 20 1 1990-01-02", "daily daily 21 1 1990-01-02")
	silent := func(from int) change {
		return func(e *evidence) {
			e.Lives = []life{{ID: 1, Node: "a"}}
			e.Silences = []silence{{1, at(from), at(from + 2)}}
		}
	}
	killedCall := func(by string) change {
		return func(e *evidence) { e.Faults = append(e.Faults, fault{Node: "a", KilledCall: by, Start: at(100)}) }
	}
	gaveUp := func(e *evidence) {
		e.GaveUp = []string{"a"}
		e.Codes = map[string]string{attemptKey(9, 1): "interrupted"}
	}
	stopped := func(e *evidence) {
		e.Faults = append(e.Faults, fault{Harm: stops, Node: "a", Start: at(102), End: at(103)})
	}
	timedOut := func(e *evidence) { e.Codes = map[string]string{attemptKey(9, 1): "timeout"} }
	return map[string]checkerCase{
		"job twice":                         {jobTwice, nil, ruleRepeat},
		"job twice after kill -9":           {jobTwice, []change{harmed(kills, "a", 101)}, ""},
		"job twice after an eviction":       {jobTwice, []change{evictedA}, ""},
		"job twice after SIGTERM":           {jobTwice, []change{harmed(stops, "a", 100)}, ""},
		"job twice after missed heartbeats": {jobTwice, []change{silent(99)}, ""},
		"job that ended before SIGTERM":     {jobTwice, []change{stopped}, ruleRepeat},
		"job that its node gave up":         {jobTwice, []change{stopped, gaveUp}, ""},
		"job twice long after those":        {jobTwice, []change{silent(50)}, ruleRepeat},
		"job twice before kill -9":          {jobTwice, []change{harmed(kills, "a", 103)}, ruleRepeat},
		"job twice after another's death":   {jobTwice, []change{harmed(kills, "c", 101)}, ruleRepeat},
		"job twice after a lost connection": {jobTwice, []change{harmed(disconnects, "", 101)}, ruleRepeat},
		"job twice long after an eviction": {jobTwice, []change{
			briefSoak, evictA(life{ID: 5, LastBeat: at(50), Ended: at(55)}), evictA(life{ID: 6, Started: at(56)}),
		}, ruleRepeat},
		"call twice after its worker's death": {callTwice, []change{killedCall("a/20.1")}, ""},
		"call twice after another's":          {callTwice, []change{killedCall("a/22.1")}, ruleRepeat},
		"frozen call twice after its timeout": {timedTwice, []change{timedOut}, ""},
		"frozen call twice with none":         {timedTwice, nil, ruleRepeat},
		"one request, two jobs":               {twice("mail - 9 1 9", "mail - 10 1 9"), nil, ruleRepeat},
		"one run twice": {
			twice("feed.build feeds 20 1 -", "feed.build feeds 20 1 -"), []change{withFence("a/20", 99), withFence("b/21", 99)}, ruleRepeat,
		},
		"item twice":                         {itemTwice, nil, ruleRepeat},
		"item twice after a lost connection": {itemTwice, []change{harmed(disconnects, "", 101)}, ""},
		"item twice long after one":          {itemTwice, []change{harmed(disconnects, "", 50)}, ruleRepeat},

		"finished date again":   {dateTwice, []change{harmed(kills, "a", 101)}, ruleDate},
		"unrecorded date again": {dateTwice, []change{harmed(kills, "a", 101), withStatus(20, "error")}, ""},
	}
}

func workCases() map[string]checkerCase {
	const send, confirm = "a/20 step.send - 20 1 20", "b/21.1 step.confirm - 21 1 21"
	const stock, prices = "a/20 chain.stock stock 20 1 1990-01-02", "a/21 chain.prices prices 21 1 1990-01-02"
	const build, publish = "a/22 chain.build build 22 1 1990-01-02", "b/23 chain.publish publish 23 1 1990-01-02"
	nextRun := done("a/20 feed.build feeds 20 1 -")
	return map[string]checkerCase{
		"answer to another call":      {nil, []change{withOutcomes(4, jobOutcome{"completed", "a/12.3"})}, ruleAnswer},
		"worker that outlives a node": {[]string{"alive z/1.1 render - 8 1 5"}, nil, ruleOutlived},

		"jobs in their order":   {done(send, confirm), nil, ""},
		"job that overtakes":    {done(confirm, send), nil, ruleOrder},
		"job after one undone":  {append([]string{"begin " + send, "failed " + send}, done(confirm)...), nil, ruleOrder},
		"jobs of a key overlap": {[]string{"begin " + send, "begin " + confirm, "ok " + send}, nil, ruleOrder},
		"job again after the next": {
			done(send, confirm, "b/22 step.send - 20 2 20"), []change{harmed(kills, "a", 101)}, ruleOrder,
		},
		"stranded job": {done(send), []change{func(e *evidence) { e.Acks.Jobs["21"] = 21 }}, ruleOrder},

		"whole chain":                   {done(stock, prices, build, publish), nil, ""},
		"chain with one first step":     {done(stock), nil, ""},
		"step before a predecessor":     {done(stock, build, prices, publish), nil, ruleChain},
		"step with no predecessor":      {done(stock, build, publish), nil, ruleChain},
		"step that never starts":        {done(stock, prices, build), nil, ruleChain},
		"step again once it's recorded": {done("b/24 chain.build build 24 1 1990-01-01"), []change{harmed(kills, "a", 90)}, ruleChain},

		"no fence":                    {nextRun, []change{withFence("a/20", 0)}, ruleFence},
		"no fence from an older node": {nextRun, []change{withFence("a/20", 0), oldNodes("a")}, ""},
		"fence that falls":            {nextRun, []change{withFence("a/20", 2)}, ruleFence},
		"fence that stays":            {nextRun, []change{withFence("a/20", 99), withFence("a/12.1", 99)}, ruleFence},
		"low fence of a late start":   {nextRun, []change{withFence("a/20", 2), evictedA}, ""},
		"fence of a second attempt":   {nil, []change{withFence("a/9", 1)}, ruleFence},
		"fence of the next in a key":  {nil, []change{withFence("a/12.3", 1)}, ruleFence},
	}
}

func serviceCases() map[string]checkerCase {
	var calls, begun, ended []string
	for i := range 5 {
		calls = append(calls, fmt.Sprintf("a/http%d sync - %[1]d 1 %[1]d", 30+i))
		begun = append(begun, "begin "+calls[i])
		ended = append(ended, "ok "+calls[i])
	}
	apart := func(gap time.Duration) change {
		return func(e *evidence) {
			for i, d := range e.executions[len(e.executions)-len(calls):] {
				d.began = at(100).Add(time.Duration(i) * gap)
			}
		}
	}
	ring := func(b bell) change { return func(e *evidence) { e.Bells = append(e.Bells, b) } }
	return map[string]checkerCase{
		"three calls at a time":      {append(begun[:3:3], ended[:3]...), nil, ruleConcurrency},
		"three, with one given up":   {append(begun[:3:3], ended[1:3]...), nil, ""},
		"calls at the rate":          {done(calls...), []change{apart(time.Second / erpRate)}, ""},
		"calls faster than the rate": {done(calls...), []change{apart(10 * time.Millisecond)}, ruleRate},
		"outage that rings twice":    {nil, []change{ring(bell{bellDown, at(3)})}, ruleBell},
		"outage that does not ring":  {nil, []change{func(e *evidence) { e.Bells = nil }}, ruleBell},
		"bell with no outage":        {nil, []change{ring(bell{bellDown, at(50)})}, ruleBell},
	}
}

func operationCases() map[string]checkerCase {
	mail := done("a/20 mail - 9 1 9")
	held := func(from, until time.Time) change {
		return func(e *evidence) { e.Acks.Holds = append(e.Acks.Holds, confirmedHold{from, until}) }
	}
	reloaded := func(node string, lastJob int64) change {
		return func(e *evidence) {
			e.Acks.Reloads = append(e.Acks.Reloads, confirmedReload{Revision: 2, Nodes: []string{node}, At: at(90), LastJob: lastJob})
		}
	}
	trigger := func(asked int) change {
		return withAnswer(answeredTrigger{Task: "feed.build", Outcome: "ok", Run: 20, Asked: at(asked)})
	}
	evicted := evictA(life{ID: 1, LastBeat: at(95), Ended: at(100)})
	starved := func(second int) change { return func(e *evidence) { e.Starved = []time.Time{at(second)} } }
	feed := done("a/20 feed.build feeds 20 1 -")
	return map[string]checkerCase{
		"start during a hold":      {mail, []change{held(at(99), at(105))}, ruleHold},
		"at work when --wait ends": {mail, []change{held(at(100).Add(time.Millisecond), at(105))}, ruleHold},
		"made up twice":            {done("a/20 deferred deferred 20 1 1990-01-01"), nil, ruleMakeUp},
		"never made up": {
			nil, []change{withAnswer(answeredTrigger{Task: "deferred", Date: "1990-01-02", Outcome: skippedHeld})}, ruleMakeUp,
		},

		"old definition for a new job":     {mail, []change{reloaded("a", 8)}, ruleReload},
		"old definition for a new trigger": {feed, []change{reloaded("a", 8), trigger(91)}, ruleReload},
		"job from before the reload":       {mail, []change{reloaded("a", 9)}, ""},
		"trigger from before the reload":   {feed, []change{reloaded("a", 8), trigger(89)}, ""},
		"node that did not answer":         {mail, []change{reloaded("b", 8)}, ""},

		"eviction with no fault":     {nil, []change{evicted}, ruleEviction},
		"eviction in an overload":    {nil, []change{evicted, starved(97)}, ""},
		"eviction after an overload": {nil, []change{evicted, starved(94)}, ruleEviction},
		"large idle node":            {nil, []change{func(e *evidence) { e.Memory.Idle = 40 }}, ruleMemory},
		"memory that grows":          {nil, []change{func(e *evidence) { e.Memory.Samples[4] = 40 }}, ruleMemory},
	}
}
