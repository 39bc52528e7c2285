package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"
)

// at is a time in the small ledgers below.
func at(second int) time.Time { return time.Unix(int64(second), 0) }

// soundEvidence has one of everything, and breaks no rule. The given lines are
// added from second 100 on, one a second, each without its time.
func soundEvidence(t *testing.T, more ...string) *evidence {
	var lines []string
	add := func(second int, line string) {
		fields := strings.SplitN(line, " ", 3)
		lines = append(lines, fmt.Sprint(fields[0], " ", fields[1], " ", at(second).UnixNano(), " ", fields[2]))
	}
	for i, done := range []string{
		"ok a/1 feed.build feeds 1 1 -",
		"ok a/2 feed.publish feeds 2 1 -",
		"ok a/3 feed.check feeds 3 1 -",
		"ok a/4 beat beat 4 1 -",
		"ok a/5 daily daily 5 1 1990-01-01",
		"failed a/6 orders orders 6 1 7",
		"ok a/7 orders orders 7 2 7",
		"failed a/8 mail - 1 1 7",
		"ok a/9 mail - 1 2 7",
		"ok a/10 mail - 2 1 8",
		"ok a/11 keepalive - 3 1 -",
	} {
		add(4*i, "begin "+strings.SplitN(done, " ", 2)[1])
		add(4*i+2, done)
	}
	for i, line := range more {
		add(100+i, line)
	}
	executions, err := readLedger(lines)
	check(t, err)
	e := &evidence{
		executions: executions,
		faults:     []fault{{kind: "flood", start: at(1), end: at(2)}},
		firings:    []firing{{"feed.check", "noon", 3}, {"beat", "noon", 4}, {"keepalive", "noon", 3}},
		runs:       map[int64]recordedRun{},
		acks: acks{
			triggers: []answeredTrigger{
				{"feed.build", "", "ok", 1},
				{"feed.build", "", "skipped already_running", 0},
				{"daily", "1990-01-01", "skipped already_ran", 0},
			},
			jobs:     map[string]int64{"7": 1, "8": 0},
			items:    []string{"7"},
			outcomes: map[int64][]jobOutcome{1: {{"completed", "a/9"}}, 2: {{"completed", "a/10"}}},
		},
	}
	for _, d := range executions {
		if d.lock != noLock {
			e.runs[d.id] = recordedRun{status: map[bool]string{true: "ok", false: "error"}[succeeded(d)], life: 1}
		}
	}
	return e
}

func TestEachRuleOfTheCheckerCanFail(t *testing.T) {
	type change = func(*evidence)
	evictA := func(life1 life) change {
		return func(e *evidence) { life1.node = "a"; e.lives = append(e.lives, life1) }
	}
	evicted := evictA(life{id: 1, lastBeat: at(95), ended: at(100)})
	harmed := func(h harm, node string, second int) change {
		return func(e *evidence) {
			e.faults = append(e.faults, fault{harm: h, node: node, start: at(second), end: at(second + 1)})
		}
	}
	overlap := []string{"begin a/20 feed.build feeds 20 1 -", "begin b/21 feed.publish feeds 21 1 -", "alive a/20 feed.build feeds 20 1 -"}
	twice := func(first, second string) []string {
		return []string{"begin a/20 " + first, "ok a/20 " + first, "begin b/21 " + second, "ok b/21 " + second}
	}
	jobTwice := twice("mail - 9 1 9", "mail - 9 2 9")
	itemTwice := twice("orders orders 20 1 9", "orders orders 21 1 9")
	dateTwice := twice("daily daily 20 1 1990-01-02", "daily daily 21 1 1990-01-02")
	unrecorded := func(e *evidence) { e.runs[20] = recordedRun{"error", 1} }
	outcomes := func(id int64, all ...jobOutcome) change { return func(e *evidence) { e.acks.outcomes[id] = all } }
	answered := func(a answeredTrigger) change {
		return func(e *evidence) { e.acks.triggers = append(e.acks.triggers, a) }
	}

	for name, c := range map[string]struct {
		ledger  []string
		changes []change
		want    rule
	}{
		"nothing wrong": {},

		"overlap":                             {overlap, nil, ruleOverlap},
		"run that was killed before the next": {overlap[:2], nil, ""},
		"overlap after an eviction":           {overlap, []change{evicted}, ""},
		"overlap before an eviction":          {overlap, []change{evictA(life{id: 1, lastBeat: at(99), ended: at(104)})}, ruleOverlap},
		"overlap after a short silence":       {overlap, []change{evictA(life{id: 1, lastBeat: at(99), ended: at(100)})}, ruleOverlap},
		"overlap in another life":             {overlap, []change{evictA(life{id: 7, lastBeat: at(95), ended: at(100)})}, ruleOverlap},
		"command that outlives kill -9":       {overlap, []change{evicted, harmed(kills, "a", 96)}, ruleOverlap},

		"job that never ran":        {nil, []change{func(e *evidence) { e.acks.jobs["9"] = 9 }}, ruleLost},
		"job that never ended":      {nil, []change{func(e *evidence) { delete(e.acks.outcomes, 2) }}, ruleLost},
		"item that never ran":       {nil, []change{func(e *evidence) { e.acks.items = []string{"7", "9"} }}, ruleLost},
		"run outside the history":   {nil, []change{func(e *evidence) { delete(e.runs, 2) }}, ruleLost},
		"ok for no run":             {nil, []change{answered(answeredTrigger{"feed.build", "", "ok", 99})}, ruleLost},
		"date skipped and not done": {nil, []change{answered(answeredTrigger{"daily", "1990-01-09", "skipped already_ran", 0})}, ruleLost},

		"two outcomes":                {nil, []change{outcomes(2, jobOutcome{"completed", "a/10"}, jobOutcome{"failed", ""})}, ruleOutcome},
		"outcome of a failed attempt": {nil, []change{outcomes(1, jobOutcome{"completed", "a/8"})}, ruleOutcome},
		"outcome of a lost claim":     {jobTwice, []change{evicted, outcomes(9, jobOutcome{"completed", "a/20"})}, ruleOutcome},
		"ok that was written over":    {nil, []change{func(e *evidence) { e.runs[1] = recordedRun{"error", 1} }}, ruleOutcome},
		"ok for an unfinished run":    {overlap[:1], []change{func(e *evidence) { e.runs[20] = recordedRun{"ok", 1} }}, ruleOutcome},

		"job twice":                         {jobTwice, nil, ruleRepeat},
		"job twice after kill -9":           {jobTwice, []change{harmed(kills, "a", 101)}, ""},
		"job twice after an eviction":       {jobTwice, []change{evicted}, ""},
		"job twice after SIGTERM":           {jobTwice, []change{harmed(stops, "a", 100)}, ""},
		"job twice before kill -9":          {jobTwice, []change{harmed(kills, "a", 103)}, ruleRepeat},
		"job twice after another's death":   {jobTwice, []change{harmed(kills, "c", 101)}, ruleRepeat},
		"job twice after a lost connection": {jobTwice, []change{harmed(disconnects, "", 101)}, ruleRepeat},
		"job twice long after an eviction": {jobTwice, []change{
			evictA(life{id: 1, lastBeat: at(50), ended: at(55)}), evictA(life{id: 2, started: at(56)}),
		}, ruleRepeat},
		"one request, two jobs":              {twice("mail - 9 1 9", "mail - 10 1 9"), nil, ruleRepeat},
		"one run twice":                      {twice("feed.build feeds 20 1 -", "feed.build feeds 20 1 -"), nil, ruleRepeat},
		"item twice":                         {itemTwice, nil, ruleRepeat},
		"item twice after a lost connection": {itemTwice, []change{harmed(disconnects, "", 101)}, ""},
		"item twice long after one":          {itemTwice, []change{harmed(disconnects, "", 50)}, ruleRepeat},

		"finished date again":   {dateTwice, []change{harmed(kills, "a", 101)}, ruleDate},
		"unrecorded date again": {dateTwice, []change{harmed(kills, "a", 101), unrecorded}, ""},

		"due time twice":       {nil, []change{func(e *evidence) { e.firings = append(e.firings, firing{"beat", "noon", 20}) }}, ruleDue},
		"run with no due time": {[]string{"begin a/20 beat beat 20 1 -"}, nil, ruleDue},

		"lock left behind": {nil, []change{func(e *evidence) { e.leftovers = []string{"lock rows: 1 left"} }}, ruleRecovery},

		"no contention":         {nil, []change{func(e *evidence) { e.acks.triggers = nil }}, ruleTooLittleWork},
		"fault that met no one": {nil, []change{func(e *evidence) { e.faults[0].start = at(3) }}, ruleTooLittleWork},
	} {
		t.Run(name, func(t *testing.T) {
			e := soundEvidence(t, c.ledger...)
			for _, change := range c.changes {
				change(e)
			}
			v := judge(e)
			if broken := slices.Sorted(maps.Keys(v.breaches)); fmt.Sprint(broken) != "["+string(c.want)+"]" {
				t.Errorf("got %q, want only %q", v.breaches, c.want)
			}
		})
	}
}

func TestAnEvictionIsStrayUnlessAFaultSilencedThatNode(t *testing.T) {
	e := &evidence{
		lives: []life{
			{id: 1, node: "a", lastBeat: at(10), ended: at(15)},
			{id: 2, node: "b", lastBeat: at(10), ended: at(15)},
			{id: 3, node: "a", lastBeat: at(30), ended: at(35)},
			{id: 4, node: "a", lastBeat: at(40), ended: at(40)},
		},
		faults: []fault{{harm: silences, node: "a", start: at(11), end: at(16)}, {harm: disconnects, start: at(30), end: at(34)}},
	}
	if stray := e.strayEvictions(); !slices.Equal(stray, e.lives[1:3]) {
		t.Errorf("got %v, want the second and the third", stray)
	}
}
