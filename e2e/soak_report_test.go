package e2e

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A figure is a row of the table of results.
type figure struct{ label, value string }

func (v *verdict) figures() []figure {
	runs := map[int64]bool{}
	for _, d := range v.executions {
		if !d.isJob() {
			runs[d.id] = true
		}
	}
	evictions := len(slices.DeleteFunc(slices.Clone(v.Lives), func(l life) bool { return !l.evicted() }))
	figures := []figure{
		{"**rules broken**", fmt.Sprintf("**%d**", len(v.breaches))},
		{"seed", fmt.Sprint(v.Seed)},
		{"duration", v.Duration.String()},
		{"faults, and those that struck during an action", thousands(len(v.Faults)) + " and " + thousands(v.faultsThatMetAnAction())},
		{"runs", thousands(len(runs))},
		{"acknowledged jobs", thousands(len(v.Acks.Jobs))},
		{"items", thousands(len(v.bySubject("orders")))},
		{"dates", thousands(len(v.bySubject("daily")))},
		{"due times", thousands(len(v.Firings))},
	}
	for _, trial := range trials {
		figures = append(figures, figure{trial.cases, thousands(v.judged[trial.rule])})
	}
	figures = append(figures,
		figure{"nodes declared dead", thousands(evictions)},
		figure{"of those, with no fault to silence them", thousands(len(v.strayEvictions()))})
	for _, why := range []string{"a frozen host", "a remote handler"} {
		figures = append(figures, figure{"overlaps by " + why + ", each with a lower fence", thousands(v.excusedOverlaps[why])})
	}
	resident := "not measured"
	if m := v.Memory; m != nil {
		early, late := m.earlyAndLate()
		resident = fmt.Sprintf("%.0f, %.0f, %.0f, %.0f", m.Idle, early, late, slices.Max(m.Samples))
	}
	return append(figures, figure{"resident MiB: idle, early, late, highest", resident})
}

// resultsTable is Markdown, with a column for each soak.
func resultsTable(verdicts []*verdict) string {
	rows := []string{"| |", "|---|"}
	for i, v := range verdicts {
		rows[0] += fmt.Sprintf(" %s, %d nodes |", v.Engine, v.Nodes)
		rows[1] += "---|"
		for j, f := range v.figures() {
			if i == 0 {
				rows = append(rows, "| "+f.label+" |")
			}
			rows[2+j] += " " + f.value + " |"
		}
	}
	return strings.Join(rows, "\n") + "\n"
}

func (v *verdict) summary() string {
	byKind := map[string]int{}
	for _, f := range v.Faults {
		byKind[f.Kind]++
	}
	return fmt.Sprintf("\n%sfaults: %s\nrepeats: %s", resultsTable([]*verdict{v}), counted(byKind), counted(v.repeats))
}

func thousands(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", thousands(n/1000), n%1000)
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

// timeline lists the faults, silences and evictions, to read beside a breach.
func (e *evidence) timeline() string {
	var lines []string
	for _, f := range e.Faults {
		lines = append(lines, f.String())
	}
	for _, l := range e.Lives {
		if l.evicted() {
			lines = append(lines, fmt.Sprintf("%s-%s %s was silent, and was evicted", clockTime(l.LastBeat), clockTime(l.Ended), l.Node))
		}
	}
	for _, s := range e.Silences {
		lines = append(lines, fmt.Sprintf("%s-%s life %d was silent", clockTime(s.From), clockTime(s.Until), s.Life))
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
