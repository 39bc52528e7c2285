package main

import (
	"context"
	"errors"
	"log/slog"
	"os/user"

	"github.com/spf13/cobra"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/config"
	"github.com/belfry-cron/belfry/internal/node"
	"github.com/belfry-cron/belfry/runner"
)

// configured gives run the configuration, and closes its sources afterwards.
func configured(run func(ctx context.Context, c *config.Config, args []string) error) runFunc {
	return withExitCode(func(cmd *cobra.Command, args []string) error {
		c, err := config.Load(cmd.Flag("config").Value.String())
		if err != nil {
			return err
		}
		if err := c.NameAsParent(); err != nil {
			return errors.Join(err, c.Close())
		}
		return errors.Join(run(cmd.Context(), c, args), c.Close())
	})
}

// openRunner starts a node that has the tasks of c, and logs from level up. It
// fires no schedule, works no job, and changes no setting that another node has
// stored, as its copy of the file may be older.
func openRunner(ctx context.Context, c *config.Config, role string, level slog.Level) (*runner.Runner, error) {
	r, err := runner.Open(ctx, runner.Options{
		Database:        c.Database,
		Environment:     c.Environment,
		Logger:          newLogger(ctx, level),
		Location:        c.Location,
		NodeTimeout:     c.NodeTimeout,
		OnCutOff:        c.OnCutOff,
		Workers:         c.Workers,
		MaxConnections:  c.MaxConnections,
		Retention:       c.Retention,
		ShutdownTimeout: c.ShutdownTimeout,
		Secrets:         c.Secrets,
		Alerts:          c.Alerts,
		Labels:          c.Labels,
		Origin:          c.AbsolutePath(),
		Role:            role,
		Version:         version(),
	})
	if err != nil {
		return nil, err
	}
	if err := r.Services.Register(ctx, c.Services...); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	if err := r.Tasks.Register(ctx, c.Tasks...); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	if err := r.Jobs.Register(ctx, c.Jobs...); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// openScheduler is openRunner for a command that works jobs and fires schedules.
// No other may define those, as an interval counts from when its schedule is first seen.
func openScheduler(ctx context.Context, c *config.Config, role string, level slog.Level) (*runner.Runner, error) {
	r, err := openRunner(ctx, c, role, level)
	if err != nil {
		return nil, err
	}
	if err := r.Services.Define(ctx, c.Services...); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	if err := r.Tasks.Define(ctx, c.Tasks...); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	if err := r.Jobs.Define(ctx, c.Jobs...); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	if err := r.Schedules.Define(ctx, c.Schedules...); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	if err := r.Publish(ctx); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// closeRunner closes the node of a command whose work is done. A failure here does
// not change the exit code, or a script would do the work again.
func closeRunner(r *runner.Runner) {
	if err := r.Close(); err != nil {
		node.Of(r).Log.Warn("could not sign off", "error", err)
	}
}

// openDatabase is for commands that run no work, and so are not nodes.
func openDatabase(ctx context.Context, c *config.Config) (database *db.DB, migrated int, err error) {
	if database, err = c.OpenDatabase(ctx); err != nil {
		return nil, 0, err
	}
	if migrated, err = database.Migrate(ctx); err != nil {
		return nil, 0, errors.Join(err, database.Close())
	}
	return database, migrated, nil
}

// who names the account at the terminal, for the history and the audit log.
func who() string {
	if account, err := user.Current(); err == nil {
		return "cli:" + account.Username
	}
	return "cli"
}
