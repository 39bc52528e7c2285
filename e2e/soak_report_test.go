package e2e

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func (v *verdict) summary() string {
	byKind, byName := map[string]int{}, map[string]int{}
	for _, f := range v.faults {
		byKind[f.kind]++
	}
	runs := map[int64]bool{}
	for _, d := range v.executions {
		if d.lock != noLock {
			runs[d.id] = true
		}
	}
	for _, f := range v.firings {
		byName[f.name]++
	}
	evictions := len(slices.DeleteFunc(slices.Clone(v.lives), func(l life) bool { return !l.evicted() }))
	return strings.Join([]string{
		fmt.Sprintf("faults: %s; %d met an action", counted(byKind), v.faultsThatMetAnAction()),
		fmt.Sprintf("runs: %d, from %d answered triggers and the schedules", len(runs), len(v.acks.triggers)),
		fmt.Sprintf("jobs: %d acknowledged, %d ended", len(v.acks.jobs), len(v.acks.outcomes)),
		fmt.Sprintf("items: %d", len(v.bySubject("orders"))),
		fmt.Sprintf("dates: %d", len(v.bySubject("daily"))),
		"due times: " + counted(byName),
		"repeats: " + counted(v.repeats),
		fmt.Sprintf("evictions: %d, of which %d with no fault that silenced the node", evictions, len(v.strayEvictions())),
		fmt.Sprintf("excused overlaps: %d", v.excusedOverlaps),
		fmt.Sprintf("rules broken: %d", len(v.breaches)),
	}, "\n")
}

// counted gives the total, and then each count by name.
func counted(counts map[string]int) string {
	var total int
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		total += counts[name]
		parts = append(parts, fmt.Sprintf("%s: %d", name, counts[name]))
	}
	return fmt.Sprintf("%d (%s)", total, strings.Join(parts, ", "))
}

// timeline lists the faults and the evictions, to read beside a breach.
func (e *evidence) timeline() string {
	var lines []string
	for _, f := range e.faults {
		lines = append(lines, f.String())
	}
	for _, l := range e.lives {
		if l.evicted() {
			lines = append(lines, fmt.Sprintf("%s-%s %s was silent, and was evicted", clockTime(l.lastBeat), clockTime(l.ended), l.node))
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

var residentLine = regexp.MustCompile(`VmRSS:\s*(\d+) kB`)

// residentMiB needs Linux.
func (n *node) residentMiB() float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", n.process.Pid))
	check(n.t, err)
	found := residentLine.FindSubmatch(status)
	if found == nil {
		n.t.Fatalf("the node at %s has ended", n.url)
	}
	kib, err := strconv.ParseFloat(string(found[1]), 64)
	check(n.t, err)
	return kib / 1024
}

// wantFlatMemory compares the second fifth of the samples, when the caches are
// warm, with the last. Medians leave out the peaks of floods.
func wantFlatMemory(t *testing.T, idle float64, samples []float64) {
	const maxIdle, maxGrowth = 40, 1.15
	fifth := len(samples) / 5
	if fifth == 0 {
		t.Fatalf("%d samples say nothing about memory", len(samples))
	}
	median := func(part []float64) float64 { return slices.Sorted(slices.Values(part))[len(part)/2] }
	early := median(samples[fifth : 2*fifth])
	late := median(samples[len(samples)-fifth:])
	t.Logf("resident memory of the node that lived throughout: idle %.1f MiB, early %.1f MiB, late %.1f MiB, highest %.1f MiB",
		idle, early, late, slices.Max(samples))
	if idle >= maxIdle {
		t.Errorf("an idle node takes %.1f MiB, want under %d", idle, maxIdle)
	}
	if late > early*maxGrowth {
		t.Errorf("memory grew from %.1f to %.1f MiB", early, late)
	}
}
