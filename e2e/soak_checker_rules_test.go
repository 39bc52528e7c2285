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

// soundWork has one of everything. Each is its outcome and a line of the ledger up to the subject.
var soundWork = []string{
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
	"ok a/12.1 feed.warm feeds 8 1 -",
	"ok a/12.2 render - 4 1 1",
	"ok a/13 step.send - 5 1 2",
	"ok a/12.3 step.confirm - 6 1 3",
	"ok a/14 chain.stock stock 9 1 1990-01-01",
	"ok a/15 chain.prices prices 10 1 1990-01-01",
	"ok a/16 chain.build build 11 1 1990-01-01",
	"ok a/17 chain.publish publish 12 1 1990-01-01",
	"ok a/18 deferred deferred 13 1 1990-01-01",
}

// soundEvidence breaks no rule. The given lines are added from second 100 on,
// one a second, each without its time. An execution's fence is the number of its first line.
func soundEvidence(t *testing.T, more ...string) *evidence {
	var lines []string
	add := func(when time.Time, line string) {
		fields := strings.SplitN(line, " ", 3)
		lines = append(lines, fmt.Sprint(fields[0], " ", fields[1], " ", when.UnixNano(), " ", fields[2], " ", len(lines)+1, " 1"))
	}
	for i, done := range soundWork {
		add(at(4*i), "begin "+strings.SplitN(done, " ", 2)[1])
		add(at(4*i+2), done)
	}
	add(at(80), "begin a/http1 sync - 7 1 4")
	add(at(80), "begin a/http2 export export 14 1 -")
	add(at(81), "ok a/http1 sync - 7 1 4")
	add(at(81), "ok a/http2 export export 14 1 -")
	add(at(82), "begin z/1.1 render - 8 1 5")
	for i, line := range more {
		add(at(100+i), line)
	}
	executions, err := readLedger(lines)
	check(t, err)
	e := &evidence{
		executions: executions,
		Faults: []fault{
			{Harm: downsService, Start: at(1), End: at(4)},
			{Harm: kills, Node: "z", Start: at(83), End: at(84)},
		},
		Firings: []firing{{"feed.check", "noon", 3}, {"beat", "noon", 4}, {"keepalive", "noon", 3}},
		Bells:   []bell{{bellDown, at(2)}, {bellRecovered, at(3)}},
		Runs:    map[int64]recordedRun{},
		Memory:  &memory{Idle: 30, Samples: []float64{30, 32, 32, 32, 33}},
		Acks: acks{
			Triggers: []answeredTrigger{
				{Task: "feed.build", Outcome: "ok", Run: 1},
				{Task: "feed.build", Outcome: "skipped already_running"},
				{Task: "daily", Date: "1990-01-01", Outcome: "skipped already_ran"},
				{Task: "deferred", Date: "1990-01-01", Outcome: skippedHeld, Asked: at(75)},
			},
			Jobs:      map[string]int64{"7": 1, "8": 0},
			OrderKeys: map[string]string{"2": "first", "3": "first", "20": "second", "21": "second"},
			Items:     []string{"7"},
			Outcomes:  map[int64][]jobOutcome{1: {{"completed", "a/9"}}, 2: {{"completed", "a/10"}}, 4: {{"completed", "a/12.2"}}},
			Holds:     []confirmedHold{{at(74), at(76)}},
			Reloads:   []confirmedReload{{Revision: 1, Nodes: []string{"a"}, LastJob: 7}},
		},
	}
	for _, d := range executions {
		if !d.isJob() {
			status := map[bool]string{true: "ok", false: "error"}[succeeded(d)]
			e.Runs[d.id] = recordedRun{Status: status, Life: 1, Task: d.name, Date: d.subject}
		}
	}
	return e
}

type change = func(*evidence)

// A checkerCase is sound evidence with more lines and some changes, and the one rule that it breaks.
type checkerCase struct {
	ledger  []string
	changes []change
	want    rule
}

func evictA(l life) change {
	l.Node = "a"
	return func(e *evidence) { e.Lives = append(e.Lives, l) }
}

// evictedA is what a fault that silenced the node leads to.
func evictedA(e *evidence) {
	evictA(life{ID: 1, Started: at(90), LastBeat: at(95), Ended: at(100)})(e)
	harmed(silences, "a", 96)(e)
}

func harmed(h harm, node string, second int) change {
	return func(e *evidence) {
		e.Faults = append(e.Faults, fault{Harm: h, Node: node, Start: at(second), End: at(second + 1)})
	}
}

// done is the lines of executions that succeed one after the other.
func done(executions ...string) (lines []string) {
	for _, line := range executions {
		lines = append(lines, "begin "+line, "ok "+line)
	}
	return lines
}

func twice(first, second string) []string { return done("a/20 "+first, "b/21 "+second) }

// overlapping is two executions of which the first is still at work after the second has begun.
func overlapping(first, second string) []string {
	return []string{"begin " + first, "begin " + second, "alive " + first}
}

func editExecution(by string, edit func(*execution)) change {
	return func(e *evidence) {
		edit(e.executions[slices.IndexFunc(e.executions, func(d *execution) bool { return d.by == by })])
	}
}

func withFence(by string, fence int64) change {
	return editExecution(by, func(d *execution) { d.fence = fence })
}

func withOutcomes(id int64, all ...jobOutcome) change {
	return func(e *evidence) { e.Acks.Outcomes[id] = all }
}

func withAnswer(a answeredTrigger) change {
	return func(e *evidence) { e.Acks.Triggers = append(e.Acks.Triggers, a) }
}

func withStatus(run int64, status string) change {
	return func(e *evidence) {
		r := e.Runs[run]
		r.Status = status
		e.Runs[run] = r
	}
}

func TestEachRuleOfTheCheckerCanFail(t *testing.T) {
	groups := []map[string]checkerCase{overlapCases(), recordCases(), repeatCases(), workCases(), serviceCases(), operationCases()}
	for _, cases := range groups {
		for name, c := range cases {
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
}

func TestARuleThatJudgedNothingFails(t *testing.T) {
	lacks := judge(new(evidence)).breaches[ruleTooLittleWork]
	for _, trial := range trials {
		if !slices.Contains(lacks, "no "+trial.cases) {
			t.Errorf("a soak with no %s passes", trial.cases)
		}
	}
}

func TestAnEvictionIsStrayUnlessAFaultSilencedThatNode(t *testing.T) {
	e := &evidence{
		Lives: []life{
			{ID: 1, Node: "a", LastBeat: at(10), Ended: at(15)},
			{ID: 2, Node: "b", LastBeat: at(10), Ended: at(15)},
			{ID: 3, Node: "a", LastBeat: at(30), Ended: at(35)},
			{ID: 4, Node: "a", LastBeat: at(40), Ended: at(40)},
		},
		Faults: []fault{{Harm: silences, Node: "a", Start: at(11), End: at(16)}, {Harm: disconnects, Start: at(30), End: at(34)}},
	}
	if stray := e.strayEvictions(); !slices.Equal(stray, e.Lives[1:3]) {
		t.Errorf("got %v, want the second and the third", stray)
	}
}
