package main

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/belfry-cron/belfry/internal/config"
)

func migrateCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "migrate",
		Short: "Create or update Belfry's tables",
		Args:  needs(),
		RunE: configured(func(ctx context.Context, c *config.Config, _ []string) error {
			database, migrated, err := openDatabase(ctx, c)
			if err != nil {
				return err
			}
			if migrated > 0 {
				fmt.Printf("Applied %s.\n", english.Plural(migrated, "migration", ""))
			}
			fmt.Printf("%s is up to date.\n", database.Address)
			return database.Close()
		}),
	}
}
