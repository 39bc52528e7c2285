package main

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/belfry-cron/belfry/internal/config"
)

func tickCommand() *cobra.Command {
	var (
		limit   int
		verbose bool
	)
	cmd := &cobra.Command{
		Use:   "tick",
		Short: "Do one round of what is due, for a host with only a crontab",
		Long: "Clear up after dead nodes, fire the schedules that are due, then work due jobs, and wait for all of it.\n\n" +
			"Only errors are printed. The exit code is 1 if the round could not be done; a failed run or job does not count.",
		Example: "  * * * * *  belfry tick --config /srv/shop/belfry.yaml",
		Args:    needs(),
		RunE: configured(func(ctx context.Context, c *config.Config, _ []string) error {
			if limit < 0 {
				return badUse("--limit must be 0 or more")
			}
			level := slog.LevelError
			if verbose {
				level = slog.LevelInfo
			}
			r, err := openScheduler(ctx, c, "tick", level)
			if err != nil {
				return err
			}
			defer closeRunner(r)
			report, err := r.Tick(ctx, limit)
			if ctx.Err() != nil {
				return errors.New("stopped by a signal before the round was over")
			}
			if err != nil || !verbose {
				return err
			}
			return json.NewEncoder(os.Stdout).Encode(report)
		}),
	}
	cmd.Flags().IntVar(&limit, "limit", 20, "work at most `N` jobs")
	cmd.Flags().BoolVarP(&verbose, "verbose", "v", false, "log what happens, and print the numbers of runs and jobs as JSON")
	return cmd
}
