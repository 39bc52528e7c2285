package main

import (
	"context"
	"errors"
	"log/slog"
	"strings"

	"github.com/spf13/cobra"

	"github.com/belfry-cron/belfry/internal/audit"
	"github.com/belfry-cron/belfry/internal/config"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/runner/task"
)

// taskRequest is what `run` and `backfill` ask for.
type taskRequest struct {
	task.Request
	params []string
	quiet  bool
	// started, if set, is called when the first run has started.
	started func(task.Run)
	// previewed, if set, is called before anything starts.
	previewed func(task.Preview)
}

func (req *taskRequest) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&req.params, "param", nil, "a param of the task, as `name=value`; may be repeated")
	completeFlag(cmd, "param", completeParam)
	cmd.ValidArgsFunction = completeTask
	cmd.Flags().BoolVar(&req.Force, "force", false, "pass a hold, the guard and a date that is done; the audit log notes it")
	cmd.Flags().BoolVarP(&req.quiet, "quiet", "q", false, "print nothing unless a run fails")
}

// resolve fills the request in from the task's name and the flags.
func (req *taskRequest) resolve(name string) error {
	req.Task = strings.ToLower(name)
	req.Who = who()
	req.Params = map[string]string{}
	for _, param := range req.params {
		name, value, ok := strings.Cut(param, "=")
		if _, twice := req.Params[name]; !ok || twice {
			return badUse("write each param once, as --param name=value")
		}
		req.Params[name] = value
	}
	return nil
}

// perform does the request on a node of its own, and cancels it when ctx ends. It returns the last run.
func (req *taskRequest) perform(ctx context.Context, c *config.Config) (task.Run, error) {
	level := slog.LevelWarn
	if req.quiet {
		level = slog.LevelError
	}
	r, err := openRunner(ctx, c, "cli", level)
	if err != nil {
		return task.Run{}, err
	}
	defer closeRunner(r)
	// Where no server runs, nothing else would free the lock of a dead node.
	if err := r.Upkeep(ctx); err != nil {
		node.Of(r).Log.Warn("upkeep failed", "error", err)
	}
	if ctx.Err() != nil {
		return task.Run{}, context.Cause(ctx)
	}
	if req.previewed != nil {
		preview, err := r.Tasks.Preview(ctx, req.Request)
		if err != nil {
			return task.Run{}, err
		}
		req.previewed(preview)
	}
	ticket, err := r.Tasks.Start(ctx, req.Request)
	if err != nil {
		return task.Run{}, err
	}
	uncancelled := context.WithoutCancel(ctx)
	if req.Force {
		change := audit.Change{Who: req.Who, Action: "task.run", Target: req.Task, Details: audit.RunDetails(req.Request)}
		audit.OfNode(node.Of(r)).Note(ctx, change)
	}
	defer context.AfterFunc(ctx, func() { ticket.Cancel(req.Who) })()
	first, err := ticket.Started(uncancelled)
	if err == nil && first.Status == task.Running && req.started != nil {
		req.started(first)
	}
	return ticket.Wait(uncancelled)
}

func succeeded(run task.Run) bool { return run.Status == task.OK || run.Status == task.Skipped }

// refusalCode is the exit code for a request that ended in an error and not in a run.
func refusalCode(err error) int {
	if errors.Is(err, task.ErrUnknown) || errors.Is(err, task.ErrInvalidDate) || errors.Is(err, task.ErrInvalidParam) {
		return exitBadUse
	}
	return exitFailure
}
