package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/belfry-cron/belfry/internal/config"
	"github.com/belfry-cron/belfry/runner/job"
)

func importCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "import",
		Short: "Import a crontab, or jobs from a file",
		RunE: func(*cobra.Command, []string) error {
			return badUse("say what to import: `belfry import crontab FILE` or `belfry import jobs FILE`")
		},
	}
	cmd.AddCommand(importCrontabCommand(), &cobra.Command{
		Use:   "jobs FILE",
		Short: "Add all the jobs of a file to the queue, or none",
		Long: "Add all the jobs of a file to the queue, or none. FILE is a JSON array or JSON Lines; - is stdin.\n\n" +
			"A job has a type, and may have payload, label, unique_key or order_key, priority, max_attempts,\n" +
			"and scheduled_at or delay_seconds.\n" +
			"Importing the same jobs again adds nothing.",
		Example: `  echo '{"type": "erp.payment.sync", "payload": {"order": 7}}' | belfry import jobs -`,
		Args:    needs("a file, or - for stdin"),
		RunE:    configured(importJobs),
	})
	return cmd
}

// openInput opens the file that an argument names, which for - is stdin.
func openInput(arg string) (name string, file *os.File, err error) {
	if arg == "-" {
		return "stdin", os.Stdin, nil
	}
	if file, err = os.Open(arg); err != nil {
		return "", nil, &exitError{exitBadUse, err}
	}
	if info, err := file.Stat(); err == nil && info.IsDir() {
		_ = file.Close()
		return "", nil, badUse("%s is a folder; name one file", arg)
	}
	return arg, file, nil
}

func importJobs(ctx context.Context, c *config.Config, args []string) error {
	name, file, err := openInput(args[0])
	if err != nil {
		return err
	}
	defer file.Close()
	requests, _, err := job.Decode(file)
	if err != nil {
		return refusedJobs(fmt.Errorf("nothing was imported from %s: %w", name, err))
	}

	r, err := openRunner(ctx, c, "cli", slog.LevelWarn)
	if err != nil {
		return err
	}
	defer closeRunner(r)
	added, repeated, err := r.Jobs.Import(ctx, requests)
	switch {
	case err != nil:
		return refusedJobs(fmt.Errorf("nothing was imported from %s: %w", name, err))
	case repeated:
		fmt.Println("Added nothing: the same jobs have been imported before.")
	case added < len(requests):
		fmt.Printf("Added %s, and left out %d that had a pending twin.\n", english.Plural(added, "job", ""), len(requests)-added)
	default:
		fmt.Printf("Added %s.\n", english.Plural(added, "job", ""))
	}
	return nil
}
