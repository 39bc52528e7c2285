package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/belfry-cron/belfry/runner/hold"
	"github.com/belfry-cron/belfry/runner/service"
	"github.com/belfry-cron/belfry/runner/task"
)

func statusCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show what the overview shows",
		Long: "Show the hold, what needs attention, what is running, and each task, job type, service and node.\n\n" +
			"The exit code is 0 whatever it shows.",
		Args: needs(),
		RunE: operating(func(ctx context.Context, o operator, _ []string) error {
			status, err := o.readStatus(ctx)
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(status)
			}
			o.printStatus(status)
			return nil
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return cmd
}

// troublesOf says in a sentence each what needs a person.
func troublesOf(status statusJSON, backfills []task.BackfillState, now time.Time) []string {
	troubles := []string{}
	addIf := func(found bool, sentence string) {
		if found {
			troubles = append(troubles, sentence)
		}
	}
	for _, n := range status.Nodes {
		addIf(n.Silent, "node "+n.Name+" is silent")
	}
	for _, p := range status.Pools {
		addIf(p.Down != "", "pool "+p.Name+" is down: "+p.Down)
	}
	for _, s := range status.Services {
		addIf(s.State == service.Down, "service "+s.Name+" is down: "+s.LastError)
	}
	for _, t := range status.Tasks {
		isDue := status.waiting.byTask[t.Name] > 0 || t.NextAt != nil && t.NextAt.Before(now)
		lacks := status.waiting.lacks[t.Name]
		addIf(isDue && lacks != "" && !t.Paused, t.Name+" is due, but no "+lacks+" is serving")
		addIf(t.Missed, t.Name+" has missed a run")
		addIf(t.Failures > 0, t.Name+" has "+english.Plural(t.Failures, "failed run", "")+" since its last good one")
		addIf(t.Parked > 0, t.Name+" has "+english.Plural(t.Parked, "parked item", ""))
	}
	for _, t := range status.JobTypes {
		addIf(t.Failed > 0, t.Type+" has "+english.Plural(t.Failed, "failed job", ""))
		addIf(t.FailingSince != nil, "the jobs of "+t.Type+" keep failing")
		addIf(t.BacklogSince != nil, t.Type+" has a backlog")
		addIf(t.Pending > 0 && !t.Served && !t.Paused, t.Type+" has pending jobs, and no node works them")
	}
	for _, b := range backfills {
		addIf(!b.Running, b.Task+" has "+english.Plural(len(b.Left), "day", "")+" left to run")
	}
	return troubles
}

func (o operator) printStatus(status statusJSON) {
	if status.Environment != "" {
		fmt.Println("Environment:", status.Environment)
	}
	if status.Held {
		fmt.Println(o.holdWords(*status.Hold))
	}
	if len(status.Troubles) == 0 {
		fmt.Println("Nothing needs attention.")
	}
	printSection("Needs attention:", status.Troubles)
	printSection("Running:", o.busyLines(hold.Busy{Runs: status.Running}))
	printSection("To be made up:", status.waiting.lines(status.Held))

	tasks := table{{"TASK", "STATE", "LAST RUN", "STARTED", "NEXT"}}
	for _, t := range status.Tasks {
		row := []string{t.Name, o.stateWords(t.Paused, t.PausedUntil), "", "", o.optionalTime(t.NextAt)}
		if t.LastRun != nil {
			row[2] = string(t.LastRun.Status)
			row[3] = o.localTime(t.LastRun.StartedAt)
		}
		tasks = append(tasks, row)
	}
	types := table{{"JOB TYPE", "STATE", "PENDING", "PROCESSING", "FAILED"}}
	for _, t := range status.JobTypes {
		state := o.stateWords(t.Paused, t.PausedUntil)
		types = append(types, []string{t.Type, state, fmt.Sprint(t.Pending), fmt.Sprint(t.Processing), fmt.Sprint(t.Failed)})
	}
	services := table{{"SERVICE", "STATE", "CALLS"}}
	for _, s := range status.Services {
		services = append(services, []string{s.Name, string(s.State), fmt.Sprint(s.Calls)})
	}
	nodes := table{{"NODE", "ROLE", "VERSION", "LAST SEEN"}}
	for _, n := range status.Nodes {
		nodes = append(nodes, []string{n.Name, n.Role, n.Version, o.localTime(n.SeenAt)})
	}
	for _, t := range []table{tasks, types, services, nodes} {
		if len(t) > 1 {
			fmt.Println()
			t.print()
		}
	}
}

func (o operator) stateWords(paused bool, until *time.Time) string {
	switch {
	case !paused:
		return "active"
	case until != nil:
		return "paused until " + o.localTime(*until)
	}
	return "paused"
}

func (o operator) optionalTime(t *time.Time) string {
	if t == nil {
		return ""
	}
	return o.localTime(*t)
}

// printSection prints nothing for no lines.
func printSection(heading string, lines []string) {
	if len(lines) > 0 {
		fmt.Printf("%s\n  %s\n", heading, strings.Join(lines, "\n  "))
	}
}

// table is rows of cells, with the headings first.
type table [][]string

// print writes an empty cell as a dash, and keeps each row on one line.
func (t table) print() {
	out := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	for _, row := range t {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = cmp.Or(strings.Join(strings.Fields(cell), " "), "-")
		}
		fmt.Fprintln(out, strings.Join(cells, "\t"))
	}
	_ = out.Flush() // as with fmt.Println, nobody is left to tell
}
