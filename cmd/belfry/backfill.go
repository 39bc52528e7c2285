package main

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/belfry-cron/belfry/internal/config"
	"github.com/belfry-cron/belfry/runner/task"
)

const resumeHint = "The same command resumes it."

func backfillCommand() *cobra.Command {
	var req taskRequest
	cmd := &cobra.Command{
		Use:   "backfill TASK --from DATE --to DATE",
		Short: "Run a task for each day of a range",
		Long: "Run a task for each day of a range, oldest first. " +
			"An error or Ctrl-C stops it, and the same command resumes it.\n\n" +
			"The exit code is 0 for ok or skipped, 1 for an error and 2 for bad use.",
		Example: "  belfry backfill shop.sales.total --from 2026-11-01 --to 2026-11-30",
		Args:    needs("the name of a task"),
		RunE: configured(func(ctx context.Context, c *config.Config, args []string) error {
			if req.Date == "" || req.Through == "" {
				return badUse("backfill needs its first and last day, as --from YYYY-MM-DD --to YYYY-MM-DD")
			}
			if err := req.resolve(args[0]); err != nil {
				return err
			}
			return backfill(ctx, c, req)
		}),
	}
	cmd.Flags().StringVar(&req.Date, "from", "", "the first day, as `YYYY-MM-DD`")
	cmd.Flags().StringVar(&req.Through, "to", "", "the last day, as `YYYY-MM-DD`")
	req.addFlags(cmd)
	return cmd
}

func backfill(ctx context.Context, c *config.Config, req taskRequest) error {
	days := &progress{out: os.Stdout, from: req.Date, through: req.Through}
	days.columns, _, _ = term.GetSize(int(os.Stdout.Fd())) // 0 unless it is a terminal
	if !req.quiet {
		req.started = days.start
		req.Progress = days.advance
		req.previewed = printDaysThatNeedForce
	}
	run, err := req.perform(ctx, c)
	days.clear()
	switch {
	case err != nil && refusalCode(err) == exitBadUse:
		return &exitError{exitBadUse, err}
	case err != nil && ctx.Err() != nil:
		return fmt.Errorf("%s was interrupted\n%s", req.Task, resumeHint)
	case err != nil:
		return fmt.Errorf("%w\n%s", err, resumeHint)
	case !succeeded(run):
		return fmt.Errorf("%s stopped at %s: %s\n%s", req.Task, run.Date, run.Message, resumeHint)
	case req.quiet:
	case run.Reason == task.Held:
		fmt.Printf("Work is on hold. The days from %s on are run after the release.\n", run.Date)
	case days.last.Done == 0:
		fmt.Printf("Nothing was run: %s\n", cmp.Or(run.Message, run.Reason))
	default:
		fmt.Printf("%s, %s to %s: %s.\n", req.Task, req.Date, req.Through, days.summary())
	}
	return nil
}

func printDaysThatNeedForce(preview task.Preview) {
	for _, day := range preview.NeedForce {
		fmt.Fprintf(os.Stderr, "%s is passed over: it has had its one attempt, is not done, and needs --force.\n", day)
	}
}
