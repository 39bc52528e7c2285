package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/config"
	"github.com/belfry-cron/belfry/runner"
	"github.com/belfry-cron/belfry/runner/task"
)

func runCommand() *cobra.Command {
	var (
		request = task.Request{Trigger: task.CLI, Params: map[string]string{}}
		params  []string
		quiet   bool
	)
	cmd := &cobra.Command{
		Use:   "run TASK",
		Short: "Run a task now, with no server",
		Long: "Run a task now and print the answer that the trigger URL would give. Ctrl-C cancels the run.\n\n" +
			"The exit code is 0 for ok or skipped, 1 for an error and 2 for bad use.",
		Example: "  belfry run shop.log.clean --param days=7",
		Args:    needs("the name of a task"),
		RunE: configured(func(ctx context.Context, c *config.Config, args []string) error {
			request.Task, request.Who = args[0], who()
			for _, param := range params {
				name, value, ok := strings.Cut(param, "=")
				if _, twice := request.Params[name]; !ok || twice {
					return badUse("write each param once, as --param name=value")
				}
				request.Params[name] = value
			}
			return runTask(ctx, c, request, quiet)
		}),
	}
	cmd.Flags().StringVar(&request.Date, "date", "", "the business date, as `YYYY-MM-DD` (default today)")
	cmd.Flags().StringArrayVar(&params, "param", nil, "a param of the task, as `name=value`; may be repeated")
	cmd.Flags().BoolVar(&request.Force, "force", false, "pass the guard; this goes into the audit log")
	cmd.Flags().BoolVarP(&quiet, "quiet", "q", false, "print nothing unless the run fails")
	return cmd
}

func runTask(ctx context.Context, c *config.Config, request task.Request, quiet bool) (err error) {
	level := slog.LevelWarn
	if quiet {
		level = slog.LevelError
	}
	r, err := openRunner(ctx, c, "cli", level)
	if err != nil {
		return refused(err)
	}
	defer signOff(r)
	// Where no server runs, nothing else would free the lock of a dead node.
	if err := r.Upkeep(ctx); err != nil {
		r.Node().Log.Warn("upkeep failed", "error", err)
	}
	ticket, err := r.Tasks.Start(ctx, request)
	if err != nil {
		return refused(err)
	}
	if request.Force {
		t, _ := r.Tasks.Get(request.Task)
		if err := audit.New(r.Node().DB).Record(context.WithoutCancel(ctx), request.Who, "task.run", t.Name, "force"); err != nil {
			r.Node().Log.Error("the forced run is missing from the audit log", "task", t.Name, "error", err)
		}
	}
	run, err := ticket.Wait(ctx)
	if ctx.Err() != nil {
		run, err = cancel(context.WithoutCancel(ctx), r, ticket, request.Who)
	}
	if err != nil {
		return refused(err)
	}
	succeeded := run.Status == task.OK || run.Status == task.Skipped
	if !quiet || !succeeded {
		fmt.Printf("%s\n", run.Answer())
	}
	if !succeeded {
		return &exitError{code: exitFailure}
	}
	return nil
}

// cancel stops the run of ticket and waits for it to be recorded.
func cancel(ctx context.Context, r *runner.Runner, ticket *task.Ticket, who string) (task.Run, error) {
	run, err := ticket.Started(ctx)
	if err != nil {
		return run, err
	}
	if err := r.Tasks.Cancel(ctx, run.ID, who); err != nil && !errors.Is(err, task.ErrNotRunning) {
		return run, err
	}
	return ticket.Wait(ctx)
}

// refused prints the answer for a run that did not take place.
func refused(err error) error {
	answer := struct {
		Status  string `json:"status"`
		Code    string `json:"code"`
		Message string `json:"message"`
	}{"error", task.ErrorCode(err), err.Error()}
	if db.IsUnavailable(err) {
		answer.Code = task.ErrorCode(task.ErrUnavailable)
	}
	exit := &exitError{code: exitFailure}
	if errors.Is(err, task.ErrUnknown) || errors.Is(err, task.ErrInvalidDate) || errors.Is(err, task.ErrInvalidParam) {
		exit.code = exitBadUse
	}
	out := json.NewEncoder(os.Stdout)
	out.SetEscapeHTML(false)
	exit.err = out.Encode(answer)
	return exit
}
