package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/belfry-cron/belfry/runner/hold"
)

func holdCommand() *cobra.Command {
	var reason string
	length := durationFlag{length: hold.DefaultLength, text: "1h"}
	wait := durationFlag{zeroAllowed: true}
	cmd := &cobra.Command{
		Use:   "hold",
		Short: "Stop every node from starting runs and jobs",
		Long: "Stop every node from starting runs and jobs, until `belfry release`. Jobs are still accepted, " +
			"due times stay due, and triggers are made up afterwards.\n\n" +
			"With --wait the exit code is 0 once nothing runs, and 1 if something still does. The hold stays on either way.",
		Example: `  belfry hold --wait 5m --reason "deploy 4.2"`,
		Args:    needs(),
	}
	cmd.Flags().Var(&wait, "wait", "wait up to this `duration` for what is running to end")
	cmd.Flags().Var(&length, "for", "end by itself after this `duration`")
	cmd.Flags().StringVar(&reason, "reason", "", "`text` that every page shows")
	cmd.RunE = operating(func(ctx context.Context, o operator, _ []string) error {
		h, err := o.changes.BeginHold(ctx, o.by, hold.Request{For: length.length, Reason: reason})
		if err != nil {
			return err
		}
		fmt.Println(o.holdWords(h))
		if !cmd.Flags().Changed("wait") {
			return nil
		}
		return o.awaitIdle(ctx, h, wait)
	})
	return cmd
}

func (o operator) holdWords(h hold.Hold) string {
	words := "Work is on hold until `belfry release`"
	if h.Until != nil {
		words += ", or " + o.localTime(*h.Until) + " at the latest"
	}
	if h.Reason != "" {
		return words + ": " + h.Reason
	}
	return words + "."
}

func (o operator) awaitIdle(ctx context.Context, h hold.Hold, wait durationFlag) error {
	busy, err := o.Hold.Wait(ctx, h, wait.length)
	switch {
	case ctx.Err() != nil:
		return errors.New("stopped by a signal before the work had ended; the hold stays on")
	case err != nil:
		return err
	case !busy.IsIdle():
		work := strings.Join(o.busyLines(busy), "\n  ")
		return fmt.Errorf("still running after %s, and the hold stays on:\n  %s", wait.text, work)
	}
	fmt.Println("Nothing is running.")
	return nil
}

// busyLines has a line for each run, job, backfill and older node.
func (o operator) busyLines(busy hold.Busy) (lines []string) {
	for _, run := range busy.Runs {
		since := o.localTime(run.StartedAt)
		lines = append(lines, fmt.Sprintf("run %d of %s on %s, since %s", run.ID, run.Task, run.Node, since))
	}
	for _, j := range busy.Jobs {
		lines = append(lines, fmt.Sprintf("job %d of %s on %s", j.ID, j.Type, j.Node))
	}
	for _, b := range busy.Backfills {
		lines = append(lines, "a forced backfill of "+b.Task+", with "+english.Plural(len(b.Left), "day", "")+" left")
	}
	for _, name := range busy.OlderNodes {
		lines = append(lines, name+", an older Belfry that ignores holds")
	}
	return lines
}

func releaseCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "release",
		Short: "End the hold",
		Long: "End the hold. Every node replaces its pools' workers, and starts what has waited.\n\n" +
			"The exit code is 0 also if there was no hold.",
		Args: needs(),
		RunE: operating(func(ctx context.Context, o operator, _ []string) error {
			// Counted first, since a serving node makes them up at once.
			waiting, err := o.readWaiting(ctx)
			if err != nil {
				return err
			}
			released, err := o.changes.ReleaseHold(ctx, o.by)
			if err != nil {
				return err
			}
			if !released {
				fmt.Println("There was no hold.")
				return nil
			}
			fmt.Println("Released.")
			for _, line := range waiting.lines(true) {
				fmt.Println(line + ", which `belfry serve` or `belfry tick` makes up.")
			}
			return nil
		}),
	}
}
