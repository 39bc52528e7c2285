// Command bench measures Belfry beside its peers and prints each result as
// "ratio NAME VALUE". Run it through make bench, which provides the servers.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"
)

// ratios run in this order.
var ratios = []ratio{
	jobsOnServers,
	jobsOnSQLite,
}

type settings struct {
	mysql, postgres string
	dir, profiles   string

	jobs, workers, rounds int
	timeout               time.Duration
}

func main() {
	var s settings
	flag.StringVar(&s.mysql, "mysql", "", "`address` of a MariaDB server on which to create databases")
	flag.StringVar(&s.postgres, "postgres", "", "`address` of a PostgreSQL server on which to create databases")
	flag.StringVar(&s.dir, "dir", "/var/tmp", "`folder` for SQLite files, on a real disk")
	flag.StringVar(&s.profiles, "cpuprofile", "", "`folder` for a CPU profile of each timed part")
	flag.IntVar(&s.jobs, "jobs", 100_000, "jobs to drain; River on SQLite gets a fifth of them")
	flag.IntVar(&s.workers, "workers", 2000, "jobs that may run at once")
	flag.IntVar(&s.rounds, "rounds", 3, "times to measure each side")
	flag.DurationVar(&s.timeout, "timeout", 5*time.Minute, "limit for one side in one round")
	flag.Usage = func() {
		fmt.Fprintf(os.Stderr, "Usage: make bench ARGS='[flags] [ratio ...]'\n\nRatios, all of them unless some are named:\n%s\n\nFlags:\n", ratioNames())
		flag.PrintDefaults()
	}
	flag.Parse()

	if err := run(s, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(s settings, names []string) error {
	if min(s.jobs, s.workers, s.rounds) < 1 {
		return errors.New("-jobs, -workers and -rounds must each be at least 1")
	}
	chosen, err := choose(names)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	for _, r := range chosen {
		if err := r.compare(ctx, s, os.Stdout); err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
	}
	return nil
}

func choose(names []string) ([]ratio, error) {
	if len(names) == 0 {
		return ratios, nil
	}
	var chosen []ratio
	for _, name := range names {
		i := slices.IndexFunc(ratios, func(r ratio) bool { return r.name == name })
		if i < 0 {
			return nil, fmt.Errorf("no ratio is called %q. Flags come first, then any of:\n%s", name, ratioNames())
		}
		chosen = append(chosen, ratios[i])
	}
	return chosen, nil
}

func ratioNames() string {
	var lines []string
	for _, r := range ratios {
		lines = append(lines, "  "+r.name)
	}
	return strings.Join(lines, "\n")
}
