// Command bench measures Belfry beside its peers and beside itself, and prints
// each result as "ratio NAME VALUE". Run it through make bench, which provides the servers.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A ratio prints its working and returns its value.
type ratio struct {
	name    string
	measure func(context.Context, settings) (float64, error)
}

// ratios run in this order.
var ratios = []ratio{
	{"jobs_mariadb_vs_river_postgres", manyWorkers.onServers},
	{"jobs_sqlite_vs_river_sqlite", manyWorkers.onSQLite},
	{"jobs_20_workers_mariadb_vs_river_postgres", fewWorkers.onServers},
	{"jobs_20_workers_sqlite_vs_river_sqlite", fewWorkers.onSQLite},
	{"command_jobs_vs_no_queue", commandJobs},
	{"http_jobs_vs_no_queue", httpJobs},
	{"commit_to_start_vs_50_ms", onWorseEngine(commitToStart)},
	{"laravel_vs_database_queue", laravelVsDatabaseQueue},
	{"laravel_vs_redis_queue", laravelVsRedisQueue},
	{"ordered_vs_unordered", orderedVsUnordered},
	{"trigger_vs_flock", triggerVsFlock},
	{"slowest_page_1m_vs_1k", onWorseEngine(slowestPage)},
	{"claim_clogged_vs_clean", onWorseEngine(cloggedVsClean)},
	{"item_run_100k_vs_10k", onWorseEngine(itemRun)},
	{"work_during_retention_vs_quiet", onWorseEngine(workDuringRetention)},
	{"idle_memory_vs_40_mib", onWorseEngine(idleMemory)},
	{"pool_memory_last_vs_first_tenth", poolMemory},
}

type settings struct {
	mysql, postgres, binary string
	dir, profiles           string

	rounds, shrink int
	timeout        time.Duration

	// ratio names the one being measured, and out takes its working.
	ratio string
	out   io.Writer
}

// size is n, or less under -shrink.
func (s settings) size(n int) int { return max(n/s.shrink, 1) }

func main() {
	s := settings{out: os.Stdout}
	flag.StringVar(&s.mysql, "mysql", "", "`address` of a MariaDB server on which to create databases")
	flag.StringVar(&s.postgres, "postgres", "", "`address` of a PostgreSQL server on which to create databases")
	flag.StringVar(&s.binary, "belfry", "bin/belfry", "`path` of the built binary")
	flag.StringVar(&s.dir, "dir", "/var/tmp", "`folder` for SQLite files, on a real disk")
	flag.StringVar(&s.profiles, "cpuprofile", "", "`folder` for a CPU profile of each timed part")
	flag.IntVar(&s.rounds, "rounds", 3, "times to measure each side")
	flag.IntVar(&s.shrink, "shrink", 1, "divide the numbers of jobs and rows by this, for a quick try")
	flag.DurationVar(&s.timeout, "timeout", 20*time.Minute, "limit for one ratio")
	flag.Usage = func() {
		fmt.Fprintf(os.Stderr, "Usage: make bench ARGS='[flags] [ratio ...]'\n\n"+
			"Ratios, all of them unless some are named:\n%s\n\nFlags:\n", ratioNames())
		flag.PrintDefaults()
	}
	flag.Parse()

	if err := run(s, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(s settings, names []string) error {
	if min(s.rounds, s.shrink) < 1 {
		return errors.New("-rounds and -shrink must each be at least 1")
	}
	chosen, err := choose(names)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	for _, r := range chosen {
		s.ratio = r.name
		fmt.Fprintf(s.out, "\n%s\n", r.name)
		limited, cancel := context.WithTimeout(ctx, s.timeout)
		value, err := r.measure(limited, s)
		cancel()
		if err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
		fmt.Fprintf(s.out, "ratio %s %.2f\n", r.name, value)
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
