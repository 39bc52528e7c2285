package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/belfry-cron/belfry/internal/config"
	"github.com/belfry-cron/belfry/runner/task"
)

func runCommand() *cobra.Command {
	req := taskRequest{Request: task.Request{Trigger: task.CLI}}
	cmd := &cobra.Command{
		Use:   "run TASK",
		Short: "Run a task now, with no server",
		Long: "Run a task now and print the answer that the trigger URL would give. Ctrl-C cancels the run.\n\n" +
			"The exit code is 0 for ok or skipped, 1 for an error and 2 for bad use.",
		Example: "  belfry run shop.log.clean --param days=7",
		Args:    needs("the name of a task"),
		RunE: configured(func(ctx context.Context, c *config.Config, args []string) error {
			if err := req.resolve(args[0]); err != nil {
				return err
			}
			run, err := req.perform(ctx, c)
			if err != nil {
				return refused(err)
			}
			if !req.quiet || !succeeded(run) {
				fmt.Printf("%s\n", run.Answer())
			}
			if !succeeded(run) {
				return &exitError{code: exitFailure}
			}
			return nil
		}),
	}
	cmd.Flags().StringVar(&req.Date, "date", "", "the business date, as `YYYY-MM-DD` (default today, or the task's dates)")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		// An unset shell variable must not turn into today.
		if cmd.Flags().Changed("date") && req.Date == "" {
			return badUse("--date is empty: write YYYY-MM-DD, or leave it out for today")
		}
		return nil
	}
	req.addFlags(cmd)
	return cmd
}

// refused prints the answer for a run that did not take place.
func refused(err error) error {
	answer := struct {
		Status  string `json:"status"`
		Code    string `json:"code"`
		Message string `json:"message"`
	}{"error", task.ErrorCode(err), err.Error()}
	out := json.NewEncoder(os.Stdout)
	out.SetEscapeHTML(false)
	return &exitError{refusalCode(err), out.Encode(answer)}
}
