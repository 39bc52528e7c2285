package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/belfry-cron/belfry/internal/config"
)

func checkCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "check",
		Short: "Check the configuration and reach its databases",
		Long: "Check the configuration, reach the database and each source, try each items.select, and give advice.\n\n" +
			"Nothing is created, migrated or run. The exit code is 1 if there is an error.",
		Args: needs(),
		RunE: configured(func(ctx context.Context, c *config.Config, _ []string) (err error) {
			for _, finding := range c.Check(ctx) {
				fmt.Printf("%-7s %s\n", finding.Level, finding.Text)
				if finding.Level == config.Error {
					err = &exitError{code: exitFailure}
				}
			}
			return err
		}),
	}
}
