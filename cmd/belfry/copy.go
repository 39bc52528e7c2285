package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/belfry-cron/belfry/db"
	"github.com/belfry-cron/belfry/internal/config"
	"github.com/belfry-cron/belfry/internal/dbcopy"
)

// copyLineInterval is the time between two lines of progress.
const copyLineInterval = 2 * time.Second

func copyCommand() *cobra.Command {
	var to string
	cmd := &cobra.Command{
		Use:   "copy --to ADDRESS",
		Short: "Copy all of Belfry's records into an empty database of either engine",
		Long: "Copy all of Belfry's records into an empty database of either engine, and verify them.\n\n" +
			"Stop every node first. The source is only read. After a copy that was cut off, run the same command again.",
		Example: "  belfry copy --to mysql://belfry:password@127.0.0.1:3306/shop",
		Args:    needs(),
		RunE: configured(func(ctx context.Context, c *config.Config, _ []string) error {
			if _, err := db.ParseAddress(to); err != nil {
				return badUse("--to: %w", err)
			}
			return copyDatabase(ctx, c, to)
		}),
	}
	cmd.Flags().StringVar(&to, "to", "", "the empty database's `address`: sqlite:PATH or mysql://user:password@host/name")
	return cmd
}

func copyDatabase(ctx context.Context, c *config.Config, to string) error {
	from, err := db.ParseAddress(c.Database)
	if err != nil {
		return err
	}
	// Opening a SQLite database would create it.
	if _, err := os.Stat(from.Path); from.Engine == db.SQLite && err != nil {
		return fmt.Errorf("there is nothing to copy: %w", err)
	}
	source, err := c.OpenDatabase(ctx)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := db.Open(ctx, to, db.Options{})
	if err != nil {
		return err
	}
	defer target.Close()

	lines := copyLines{out: os.Stderr}
	report, err := dbcopy.Copy(ctx, source, target, lines.show)
	if errors.Is(err, dbcopy.ErrCutOff) {
		if ctx.Err() != nil {
			err = dbcopy.ErrCutOff
		}
		return fmt.Errorf("%w\n%s is untouched, and no node opens what was copied so far. To start again, run the same command",
			err, source.Address)
	}
	if err != nil {
		return err
	}
	fmt.Printf("Copied and verified %s rows in %d tables.\n", humanize.Comma(report.Rows), report.Tables)
	if len(report.LeftOut) > 0 {
		fmt.Printf("Left out, as they are not Belfry's: %s.\n", strings.Join(report.LeftOut, ", "))
	}
	fmt.Printf("Now set `database` to %s on every host, and start Belfry. Start no node on %s again.\n",
		target.Address, source.Address)
	return nil
}

// copyLines shows a copy's progress as a line at the start and the end of each stage, and now and then between.
type copyLines struct {
	out     io.Writer
	stage   dbcopy.Stage
	shownAt time.Time
}

func (l *copyLines) show(p dbcopy.Progress) {
	if p.Stage == l.stage && p.Done < p.Total && time.Since(l.shownAt) < copyLineInterval {
		return
	}
	l.stage = p.Stage
	l.shownAt = time.Now()
	fmt.Fprintf(l.out, "%-9s %3d%%  %s of %s rows  %s\n",
		p.Stage, 100*p.Done/p.Total, humanize.Comma(p.Done), humanize.Comma(p.Total), p.Table)
}
