package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/chain"
	"github.com/belfry-cron/belfry/internal/config"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/runner/hold"
)

func adoptCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "adopt",
		Short: "Take over a restored database, under a hold",
		Long: "Give the database this file's environment, under a hold that does not expire, and say what is pending.\n\n" +
			"Nothing starts until `belfry release`.",
		Args: needs(),
		RunE: configured(func(ctx context.Context, c *config.Config, _ []string) error {
			if c.Environment == "" {
				return fmt.Errorf("%s has no environment to give the database; add one, such as `environment: staging`", c.Path)
			}
			former, err := hold.Adopt(ctx, c.Database, c.Environment, who())
			if err != nil {
				return err
			}
			if former == "" || former == c.Environment {
				fmt.Printf("The database belongs to %s.\n", c.Environment)
			} else {
				fmt.Printf("The database belonged to %s, and now belongs to %s.\n", former, c.Environment)
			}
			fmt.Println("Work is on hold until `belfry release`.")
			return operate(ctx, c, func(o operator) error {
				adopted := audit.Change{Who: o.by.Name, Action: "database.adopt", Target: c.Environment}
				audit.OfNode(node.Of(o.Runner)).Note(ctx, adopted)
				return o.printPending(ctx)
			})
		}),
	}
}

func (o operator) printPending(ctx context.Context) error {
	status, err := o.readStatus(ctx)
	if err != nil {
		return err
	}
	retries, err := o.Tasks.WaitingRetries(ctx, "", 0)
	if err != nil {
		return err
	}
	chains, err := o.chainLines(ctx, status)
	if err != nil {
		return err
	}
	asked := status.waiting.lines(status.Held)
	for _, retry := range retries {
		asked = append(asked, fmt.Sprintf("%s: a retry of %s", retry.Task, english.Plural(retry.Items, "parked item", "")))
	}
	pending := slices.Concat(o.pendingLines(status), chains)
	if len(pending)+len(asked) == 0 {
		fmt.Println("Nothing is pending.")
	}
	printSection("Pending, and started by the release unless you cancel or pause it:", pending)
	printSection("Asked for, and started by the release unless you cancel it on the task's page:", asked)
	return nil
}

func (o operator) chainLines(ctx context.Context, status statusJSON) (lines []string, _ error) {
	due, err := chain.ListDue(ctx, node.Of(o.Runner).DB.Queries, o.now())
	for _, t := range status.Tasks {
		for _, date := range due[t.Name] {
			lines = append(lines, t.Name+": due in its chain for "+date.BusinessDate+pausedNote(t.Paused))
		}
	}
	return lines, err
}

// pendingLines counts a processing job too, since it is pending again once its node is found to be gone.
func (o operator) pendingLines(status statusJSON) (lines []string) {
	for _, t := range status.JobTypes {
		if jobs := t.Pending + t.Processing; jobs > 0 {
			lines = append(lines, t.Type+": "+english.Plural(jobs, "job", "")+pausedNote(t.Paused))
		}
	}
	for _, t := range status.Tasks {
		if t.NextAt != nil && !t.NextAt.After(o.now()) {
			lines = append(lines, t.Name+": due since "+o.localTime(*t.NextAt)+pausedNote(t.Paused))
		}
		if t.Parked > 0 {
			lines = append(lines, t.Name+": "+english.Plural(t.Parked, "parked item", "")+pausedNote(t.Paused))
		}
	}
	return lines
}

func pausedNote(paused bool) string {
	if paused {
		return " (paused)"
	}
	return ""
}
