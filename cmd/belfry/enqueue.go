package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/belfry-cron/belfry/internal/config"
	"github.com/belfry-cron/belfry/internal/duration"
	"github.com/belfry-cron/belfry/runner/job"
)

// maxStdin stops an endless pipe. The queue has the smaller limit of a payload.
const maxStdin = 8 << 20

func enqueueCommand() *cobra.Command {
	var (
		request  job.Request
		priority int
		delay    string
	)
	cmd := &cobra.Command{
		Use:   "enqueue TYPE [JSON]",
		Short: "Add a job to the queue",
		Long: "Add a job to the queue and print its id. JSON is the payload; - reads it from stdin.\n\n" +
			"`belfry serve` or `belfry tick` works the job.",
		Example: `  belfry enqueue erp.payment.sync '{"order": 7}' --delay 5m`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 2 {
				return errors.New(`too many arguments; put the payload in single quotes, as in '{"order": 7}'`)
			}
			return needs("the name of a job type")(cmd, args[:min(len(args), 1)])
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&priority, "priority", 0, "`0-255`; lower starts first (default the type's)")
	flags.StringVar(&request.UniqueKey, "unique-key", "", "add nothing while a job of this type and `key` is pending")
	flags.StringVar(&request.OrderKey, "order-key", "", "start only after all earlier jobs with this `key`, of any type")
	flags.StringVar(&request.Label, "label", "", "`text` that lists show beside the type, and that a search finds")
	flags.StringVar(&delay, "delay", "", "start no sooner than after this `duration`, such as 90s, 5m or 7d")
	flags.IntVar(&request.MaxAttempts, "max-attempts", 0, "fail for good after `N` attempts (default the type's)")

	cmd.RunE = configured(func(ctx context.Context, c *config.Config, args []string) (err error) {
		request.Type = args[0]
		if flags.Changed("priority") {
			request.Priority = &priority
		}
		if flags.Changed("max-attempts") && request.MaxAttempts < 1 {
			return badUse("--max-attempts must be 1 or more")
		}
		if flags.Changed("delay") {
			wait, ok := duration.Parse(delay)
			if !ok {
				return badUse("--delay: %q is not a duration; write a number and its unit, such as 90s, 5m or 7d", delay)
			}
			request.Delay = wait
		}
		if len(args) == 2 {
			if request.Payload, err = readPayload(args[1]); err != nil {
				return err
			}
		}
		return enqueue(ctx, c, request)
	})
	cmd.ValidArgsFunction = completeJobType
	return cmd
}

func readPayload(argument string) (payload []byte, err error) {
	payload = []byte(argument)
	if argument == "-" {
		payload, err = io.ReadAll(io.LimitReader(os.Stdin, maxStdin+1))
		if err != nil {
			return nil, fmt.Errorf("read the payload: %w", err)
		}
	}
	if len(payload) > maxStdin {
		return nil, badUse("the payload is over the limit of 1 MiB")
	}
	payload = bytes.Trim(payload, " \t\r\n\uFEFF")
	// An empty payload usually comes from a script's unset variable or failed pipe.
	if len(payload) == 0 {
		return nil, badUse("the payload is empty; give JSON, or leave the argument out")
	}
	return payload, nil
}

func enqueue(ctx context.Context, c *config.Config, request job.Request) error {
	r, err := openRunner(ctx, c, "cli", slog.LevelWarn)
	if err != nil {
		return err
	}
	defer closeRunner(r)
	ids, err := r.Jobs.Enqueue(ctx, request)
	if err != nil {
		return refusedJobs(err)
	}
	fmt.Printf("{\"id\":%d}\n", ids[0])
	return nil
}

// refusedJobs gives invalid jobs the exit code for bad use. Any other error is a failure.
func refusedJobs(err error) error {
	if errors.Is(err, job.ErrInvalid) || errors.Is(err, job.ErrUnknownType) {
		return &exitError{exitBadUse, err}
	}
	return err
}
